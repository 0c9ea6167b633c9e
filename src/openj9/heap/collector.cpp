#include "openj9/heap/collector.hpp"

#include "openj9/threads/thread_list.hpp"

namespace vmcore::openj9 {
namespace {

struct CollectorState {
  std::string_view name;
  GcState state;
};

/// By the vmState of a thread, the most telling first.
constexpr auto kCollectorStates = std::to_array<CollectorState>({
    {"J9ModroncoreConstants::OMRVMSTATE_GC_COMPACT", {GcKind::full, GcPhase::compact}},
    {"J9ModroncoreConstants::OMRVMSTATE_GC_SWEEP", {GcKind::full, GcPhase::cleanup}},
    {"J9ModroncoreConstants::OMRVMSTATE_GC_MARK", {GcKind::full, GcPhase::mark}},
    {"J9ModroncoreConstants::OMRVMSTATE_GC_SCAVENGE", {GcKind::young, GcPhase::evacuate}},
    {"J9ModroncoreConstants::OMRVMSTATE_GC_COLLECTOR_SCAVENGER",
     {GcKind::young, GcPhase::evacuate}},
    {"J9ModroncoreConstants::OMRVMSTATE_GC_CONCURRENT_SCAVENGER",
     {GcKind::young, GcPhase::evacuate}},
    {"J9ModroncoreConstants::OMRVMSTATE_GC_COLLECTOR_GLOBALGC", {GcKind::full}},
    {"J9ModroncoreConstants::OMRVMSTATE_GC_COLLECTOR_CONCURRENTGC", {GcKind::full}},
    {"J9ModroncoreConstants::OMRVMSTATE_GC_COLLECTOR_METRONOME", {GcKind::concurrent}},
});

std::optional<GcState> read_gc_state(const Vm& vm) {
  const Capability fields = vm.capability("collector");
  for (const auto& [name, state] : kCollectorStates) {
    if (fields.has(name) &&
        std::ranges::count(vm.thread_list(), fields.constant(name), &ThreadRecord::vm_state) != 0)
      return state;
  }
  // Some builds lack the name of the state in which their collector copies.
  constexpr std::int64_t kScavenge = 0x2000f;
  if (std::ranges::count(vm.thread_list(), kScavenge, &ThreadRecord::vm_state) == 0)
    return std::nullopt;
  return GcState{GcKind::young, GcPhase::evacuate};
}

/// Only a table of regions has bounds of its own.
AddressRange read_bounds(const Vm& vm) {
  AddressRange bounds;
  Findings met_again_with_the_heap;
  met_again_with_the_heap.attempt("the heap's bounds", [&] {
    const Capability fields = vm.capability("collector");
    const StructPtr manager =
        vm.gc_extensions().follow(fields.member("MM_GCExtensionsBase::heapRegionManager"));
    bounds = {manager.pointer(fields.member("MM_HeapRegionManager::_lowTableEdge")),
              manager.pointer(fields.member("MM_HeapRegionManager::_highTableEdge"))};
    const std::vector<Space> spaces = read_spaces(vm);
    bounds = {std::min(spaces.front().start, bounds.empty() ? spaces.front().start : bounds.begin),
              std::max(spaces.back().end, bounds.end)};
  });
  return bounds;
}

}  // namespace

bool Collector::is_in_heap(Address address) const {
  return bounds_.get([&] { return std::make_unique<AddressRange>(read_bounds(vm_)); })
      .contains(address);
}

std::optional<GcState> Collector::gc_state() const {
  return state_.get([&] { return std::make_unique<std::optional<GcState>>(read_gc_state(vm_)); });
}

bool Collector::is_in_gc_pause() const {
  return gc_state() && are_threads_stopped(vm_);
}

bool Collector::is_copying() const {
  const auto concurrent =
      vm_.capability("collector").optional_member("MM_GCExtensionsBase::concurrentScavenger");
  return gc_state().has_value() || (concurrent && vm_.gc_extensions().integer(*concurrent) != 0);
}

std::optional<std::uint64_t> Collector::max_heap_bytes() const {
  return vm_.gc_extensions().integer(
      vm_.capability("collector").member("MM_GCExtensionsBase::memoryMax"));
}

}  // namespace vmcore::openj9
