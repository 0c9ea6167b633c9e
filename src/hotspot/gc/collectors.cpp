#include "hotspot/gc/collectors.hpp"

#include <algorithm>
#include <array>

#include "hotspot/gc/allocation_buffers.hpp"
#include "hotspot/gc/linear_heap.hpp"
#include "hotspot/gc/references.hpp"
#include "hotspot/gc/traced_heap.hpp"
#include "hotspot/vm/flags.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::array<Collector, 7> kCollectors{{
    {"ZGC", "UseZGC", Moving::by_colored_pointers, plan_zgc},
    {"Shenandoah", "UseShenandoahGC", Moving::by_marks, plan_shenandoah},
    {"Epsilon", "UseEpsilonGC", Moving::only_in_pauses, plan_epsilon},
    {"G1", "UseG1GC", Moving::only_in_pauses, plan_g1},
    {"CMS", "UseConcMarkSweepGC", Moving::only_in_pauses, plan_cms},
    {"Parallel", "UseParallelGC", Moving::only_in_pauses, plan_parallel},
    {"Serial", "UseSerialGC", Moving::only_in_pauses, plan_serial},
}};

// JDK 8 sets no flag when it falls back to Serial on a small machine.
constexpr int kLastWithUnflaggedSerial = 8;

/// Sorts the spaces, and drops any that cannot be right, so that a walk can trust their bounds.
void check_spaces(const Vm& vm, std::vector<Space>& spaces) {
  std::ranges::sort(spaces, {},
                    [](const Space& space) { return std::pair(space.start, space.end); });
  const AddressRange heap = vm.references().heap_range();
  Address covered = heap.begin;
  std::erase_if(spaces, [&](const Space& space) {
    if (covered <= space.start && space.start <= space.top && space.top <= space.end &&
        space.end <= heap.end && space.start.value() % kWord == 0) {
      covered = space.end;
      return false;
    }
    vm.findings().add({"bad_region", Severity::corrupt, space.start,
                       fmt::format("the {} region with start {}, top {} and end {} has impossible "
                                   "bounds, and is left out",
                                   space.kind, space.start, space.top, space.end)});
    return true;
  });
}

}  // namespace

const Collector& find_collector(const Vm& vm) {
  const auto* found = std::ranges::find_if(
      kCollectors, [&](const Collector& each) { return vm.vm_flags().is_on(each.flag); });
  return found != kCollectors.end() ? *found : kCollectors.back();
}

std::unique_ptr<Heap> open_heap(const Vm& vm) {
  const Collector& collector = find_collector(vm);
  if (!vm.vm_flags().is_on(collector.flag) && vm.vm().major > kLastWithUnflaggedSerial) {
    throw InputError("unsupported_collector",
                     "this VM's flags name no known garbage collector, so its heap cannot be read");
  }
  HeapPlan plan;
  collector.plan(vm, vm.capability("heap").static_pointer("Universe::_collectedHeap"), plan);
  check_spaces(vm, plan.spaces);
  // The garbage of a concurrent collector may be of classes that are gone.
  if (collector.moving != Moving::only_in_pauses) return open_traced_heap(vm, std::move(plan));
  plan.buffers = read_allocation_buffers(vm);
  vm.log()("heap: {} regions, {} open allocation buffers", plan.spaces.size(), plan.buffers.size());
  return std::make_unique<LinearHeap>(vm, std::move(plan));
}

}  // namespace vmcore::hotspot
