#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/collectors/contiguous_space.hpp"

namespace vmcore::hotspot {

StructPtr plan_young_generation(const Vm& vm, const StructPtr& heap, HeapPlan& plan) {
  const Capability fields = vm.capability("serial");
  const StructPtr young = heap.follow(fields.member("SerialHeap::_young_gen"));
  const auto add = [&](std::string_view key, RegionKind kind) {
    plan.spaces.push_back(read_contiguous_space(vm, young.follow(fields.member(key)), kind));
  };
  add("DefNewGeneration::_eden_space", RegionKind::eden);
  add("DefNewGeneration::_from_space", RegionKind::survivor);
  add("DefNewGeneration::_to_space", RegionKind::survivor);
  return heap.follow(fields.member("SerialHeap::_old_gen"));
}

void plan_serial(const Vm& vm, const StructPtr& heap, HeapPlan& plan) {
  const StructPtr old =
      plan_young_generation(vm, heap, plan)
          .follow(vm.capability("serial").member("TenuredGeneration::_the_space"));
  plan.spaces.push_back(read_contiguous_space(vm, old, RegionKind::old));
}

}  // namespace vmcore::hotspot
