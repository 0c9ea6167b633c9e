#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// A heap whose garbage cannot be parsed, so that its objects are found from the roots.
std::unique_ptr<Heap> open_traced_heap(const Vm& vm, HeapPlan plan);

}  // namespace vmcore::hotspot
