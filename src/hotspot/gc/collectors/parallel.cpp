#include "hotspot/gc/collectors.hpp"
#include "hotspot/vm/flags.hpp"

namespace vmcore::hotspot {

void plan_parallel(const Vm& vm, const StructPtr& heap, HeapPlan& plan) {
  const Capability fields = vm.capability("parallel");
  const auto add = [&](const StructPtr& owner, std::string_view key, RegionKind kind,
                       Generation age) {
    const StructPtr space = owner.follow(fields.member(key));
    plan.spaces.push_back({{space.pointer(fields.member("MutableSpace::_bottom")),
                            space.pointer(fields.member("MutableSpace::_top")),
                            space.pointer(fields.member("MutableSpace::_end")), kind, age}});
  };
  const auto generation = [&](std::string_view key) {
    return fields.is_static(key) ? fields.static_pointer(key) : heap.follow(fields.member(key));
  };
  plan.eden_has_gaps = vm.vm_flags().is_on("UseNUMA");
  const StructPtr young = generation("ParallelScavengeHeap::_young_gen");
  add(young, "PSYoungGen::_eden_space", RegionKind::eden, Generation::young);
  add(young, "PSYoungGen::_from_space", RegionKind::survivor, Generation::young);
  add(young, "PSYoungGen::_to_space", RegionKind::survivor, Generation::young);
  add(generation("ParallelScavengeHeap::_old_gen"), "PSOldGen::_object_space", RegionKind::old,
      Generation::old);
}

}  // namespace vmcore::hotspot
