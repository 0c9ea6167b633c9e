#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Every thread's open TLAB, in address order.
std::vector<Tlab> read_tlabs(const Vm& vm);

}  // namespace vmcore::hotspot
