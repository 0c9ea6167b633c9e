#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/contiguous_space.hpp"
#include "hotspot/gc/object_decoder.hpp"

// Serial and CMS share their young generation.
namespace vmcore::hotspot {
namespace {

/// Adds the young spaces and returns the old generation.
StructPtr plan_young_generation(const Vm& vm, const Capability& fields, const StructPtr& heap,
                                HeapPlan& plan) {
  const StructPtr young = heap.follow(fields.member("SerialHeap::_young_gen"));
  const auto add = [&](std::string_view key, std::string_view kind) {
    plan.spaces.push_back(read_contiguous_space(vm, young.follow(fields.member(key)), kind));
  };
  add("DefNewGeneration::_eden_space", "eden");
  add("DefNewGeneration::_from_space", "survivor");
  add("DefNewGeneration::_to_space", "survivor");
  return heap.follow(fields.member("SerialHeap::_old_gen"));
}

}  // namespace

void plan_serial(const Vm& vm, const StructPtr& heap, HeapPlan& plan) {
  const Capability fields = vm.capability("serial");
  const StructPtr old = plan_young_generation(vm, fields, heap, plan);
  plan.spaces.push_back(
      read_contiguous_space(vm, old.follow(fields.member("TenuredGeneration::_the_space")), "old"));
}

void plan_cms(const Vm& vm, const StructPtr& heap, HeapPlan& plan) {
  const Capability fields = vm.capability("cms");
  const StructPtr old = plan_young_generation(vm, vm.capability("serial"), heap, plan)
                            .follow(fields.member("ConcurrentMarkSweepGeneration::_cmsSpace"));
  const Address end = old.pointer(fields.member("Space::_end"));
  plan.spaces.push_back(
      {{old.pointer(fields.member("Space::_bottom")), end, end, "old", "old"}, Packing::free_list});
  plan.smallest_block = align_up(fields.size_of("FreeChunk"), vm.objects().format().alignment);
}

}  // namespace vmcore::hotspot
