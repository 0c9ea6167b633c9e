#pragma once

#include <vector>

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

struct PerfCounter : Setting {
  std::uint8_t unit = 0;  ///< a PerfData::Units
};

/// In the order in which the VM made them.
std::vector<PerfCounter> read_perf_entries(const Vm& vm);

/// The counters that jstat reads, sorted by name. Throws MissingMemory if they were not dumped.
std::vector<Setting> read_perf_counters(const Vm& vm);

}  // namespace vmcore::hotspot
