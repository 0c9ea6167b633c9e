#include "hotspot/gc/collectors.hpp"

#include <algorithm>
#include <array>

#include "hotspot/gc/pause/compaction.hpp"
#include "hotspot/gc/trace/traced_heap.hpp"
#include "hotspot/gc/walk/linear_heap.hpp"
#include "hotspot/gc/walk/tlabs.hpp"
#include "hotspot/objects/references.hpp"
#include "hotspot/vm/flags.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::array<Collector, 7> kCollectors{{
    {.name = "ZGC",
     .flag = "UseZGC",
     .moving = Moving::by_colored_pointers,
     .plan = plan_zgc,
     .cycle_timer_holders = zgc_timer_holders,
     .open_barrier = open_z_barrier},
    {"Shenandoah", "UseShenandoahGC", Moving::by_marks, plan_shenandoah, numbered_full_gc_phase,
     read_shenandoah_compaction, shenandoah_timer_holders, open_shenandoah_barrier},
    {"Epsilon", "UseEpsilonGC", Moving::only_in_pauses, plan_epsilon},
    {.name = "G1",
     .flag = "UseG1GC",
     .moving = Moving::only_in_pauses,
     .plan = plan_g1,
     .full_gc_phase = numbered_full_gc_phase,
     .read_compaction = read_g1_compaction,
     .cycle_timer_holders = g1_timer_holders,
     .has_untimed_cycles = true,
     .counts_in_copied_arrays = true},
    {.name = "CMS",
     .flag = "UseConcMarkSweepGC",
     .moving = Moving::only_in_pauses,
     .plan = plan_cms,
     .full_gc_phase = numbered_full_gc_phase,
     .read_compaction = read_serial_compaction,
     .has_untimed_cycles = true},
    {"Parallel", "UseParallelGC", Moving::only_in_pauses, plan_parallel, parallel_full_gc_phase,
     read_parallel_compaction},
    {"Serial", "UseSerialGC", Moving::only_in_pauses, plan_serial, numbered_full_gc_phase,
     read_serial_compaction},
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
    vm.findings().add({FindingKind::bad_region, Severity::corrupt, space.start,
                       fmt::format("the {} region with start {}, top {} and end {} has impossible "
                                   "bounds, and is left out",
                                   name_of(space.kind), space.start, space.top, space.end)});
    return true;
  });
}

}  // namespace

const Collector& find_collector(const Vm& vm) {
  const auto* found = std::ranges::find_if(
      kCollectors, [&](const Collector& each) { return vm.vm_flags().is_on(each.flag); });
  return found != kCollectors.end() ? *found : kCollectors.back();
}

HeapPlan plan_heap(const Vm& vm) {
  const Collector& collector = find_collector(vm);
  if (!vm.vm_flags().is_on(collector.flag) && vm.vm().major > kLastWithUnflaggedSerial) {
    throw InputError(FindingKind::unsupported_collector,
                     "this VM's flags name no known garbage collector, so its heap cannot be read");
  }
  HeapPlan plan;
  collector.plan(vm, vm.capability("heap").static_pointer("Universe::_collectedHeap"), plan);
  check_spaces(vm, plan.spaces);
  return plan;
}

std::unique_ptr<Heap> open_heap(const Vm& vm) {
  HeapPlan plan = plan_heap(vm);
  // The garbage of a concurrent collector may be of classes that are gone. A pause leaves
  // originals beside their copies, and gaps that cannot be parsed.
  if (find_collector(vm).moving != Moving::only_in_pauses || vm.is_in_gc_pause())
    return open_traced_heap(vm, std::move(plan));
  plan.tlabs = read_tlabs(vm);
  vm.log()("heap: {} regions, {} open TLABs", plan.spaces.size(), plan.tlabs.size());
  auto heap = std::make_unique<LinearHeap>(vm, plan);
  if (heap->may_show_stale_objects()) return open_traced_heap(vm, std::move(plan));
  return heap;
}

}  // namespace vmcore::hotspot
