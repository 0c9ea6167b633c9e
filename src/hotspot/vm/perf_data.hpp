#pragma once

#include <vector>

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// The counters that jstat reads, sorted by name. Throws MissingMemory if they were not dumped.
std::vector<Setting> read_perf_counters(const Vm& vm);

/// Which pause the collector is in.
Pause read_pause(const Vm& vm);

}  // namespace vmcore::hotspot
