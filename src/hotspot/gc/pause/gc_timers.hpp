#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

struct TimedPhase {
  std::string_view title;  ///< as -Xlog:gc+phases prints it
  bool is_open = false;
};

/// The phases that a GCTimer has seen since its collection began, in the order that they began.
/// Every collector keeps such a list for the flight recorder, whether or not that is on.
using GcTimer = std::vector<TimedPhase>;

/// No timer is exported. This finds those that any of `words` points to, or is a member of.
std::vector<GcTimer> find_gc_timers(const Vm& vm, std::span<const Address> words);

/// The first words of a structure, for the search above.
std::vector<Address> words_of(const Vm& vm, Address structure, std::uint64_t bytes);

}  // namespace vmcore::hotspot
