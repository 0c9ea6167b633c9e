#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// After a concurrent cycle unloads classes, their dead instances stay in old regions and cannot
/// be parsed. This finds G1's mark bitmap and each region's TAMS, neither of which is exported.
/// `regions` are the VM's structures for `plan.spaces`, in the same order.
void plan_g1_marking(const Vm& vm, const Capability& fields, const StructPtr& heap,
                     const std::vector<StructPtr>& regions, HeapPlan& plan);

}  // namespace vmcore::hotspot
