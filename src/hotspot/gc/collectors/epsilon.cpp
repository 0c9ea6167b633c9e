#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/collectors/contiguous_space.hpp"

namespace vmcore::hotspot {

void plan_epsilon(const Vm& vm, const StructPtr& heap, HeapPlan& plan) {
  const StructPtr space = heap.follow(vm.capability("epsilon").member("EpsilonHeap::_space"));
  plan.spaces.push_back(read_contiguous_space(vm, space, RegionKind::old));
}

}  // namespace vmcore::hotspot
