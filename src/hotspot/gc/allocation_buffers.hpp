#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Every thread's open TLAB, in address order.
std::vector<AllocationBuffer> read_allocation_buffers(const Vm& vm);

}  // namespace vmcore::hotspot
