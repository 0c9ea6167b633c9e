#include "hotspot/gc/pause/paused_heap.hpp"

#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/pause/evacuation.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::hotspot {
namespace {

void read_phase(const Vm& stored, GcState pause, PausedHeap& heap) {
  const Collector& collector = find_collector(stored);
  if (pause.kind != GcKind::concurrent && pause.phase == GcPhase::unknown) {
    throw InputError(FindingKind::gc_in_progress,
                     "the collector's GCTimer, which tells its phase, was not found");
  }
  if (pause.phase == GcPhase::evacuate) {
    read_evacuation(stored, heap);
  } else if (pause.phase == GcPhase::adjust_pointers || pause.phase == GcPhase::compact) {
    collector.read_compaction(stored, plan_heap(stored), pause.phase, heap);
  }
}

AddressSpace with_reassembled(const AddressSpace& memory, const PausedHeap& heap) {
  std::vector<Segment> objects;
  objects.reserve(heap.reassembled.size());
  for (const auto& [address, bytes] : heap.reassembled)
    objects.push_back({{address, address + bytes.size()}, Presence::in_core, bytes.data(), true});
  return AddressSpace(std::move(objects)).filled_with(memory.segments());
}

}  // namespace

void PausedHeap::report(Findings& findings) const {
  const auto add = [&](Address address, const std::string& message) {
    findings.add({FindingKind::gc_in_progress, Severity::inconclusive, address,
                  "the core was taken during a collection, and " + message});
  };
  if (!failure.empty()) add(Address(), failure + "; objects may be missed, and references wrong");
  if (lost_objects != 0)
    add(Address(), fmt::format("{} that the collector was copying could not be recovered",
                               counted(lost_objects, "object")));
  if (!in_flight.empty()) {
    add(in_flight.front().begin,
        fmt::format("{} that the collector was moving may be partly wrong, such as the one at {}",
                    counted(in_flight.size(), "object"), in_flight.front().begin));
  }
  if (doubtful_references != 0) {
    add(Address(), fmt::format("{} that the collector was updating may lead to the wrong object",
                               counted(doubtful_references, "reference")));
  }
}

PausedHeap read_heap_in_pause(const Vm& stored) {
  const GcState pause = stored.pause().value_or(GcState());
  stored.log()("the core was taken in {}", describe(pause));
  PausedHeap heap;
  try {
    read_phase(stored, pause, heap);
  } catch (const Error& error) {
    heap = {.failure = error.what()};
  }
  if (!heap.reassembled.empty()) heap.memory = with_reassembled(stored.memory(), heap);
  stored.log()("{} objects put together, {} in flight, {} lost; {} references in doubt",
               heap.reassembled.size(), heap.in_flight.size(), heap.lost_objects,
               heap.doubtful_references);
  return heap;
}

}  // namespace vmcore::hotspot
