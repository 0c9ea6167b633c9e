#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// If the process's coredump_filter kept `heap` out of the core, adds the one finding that says so.
void explain_filtered_heap(const Vm& vm, AddressRange heap);

}  // namespace vmcore::hotspot
