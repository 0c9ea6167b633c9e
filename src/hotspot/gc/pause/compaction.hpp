#pragma once

#include "hotspot/gc/pause/adjusted_slots.hpp"
#include "hotspot/gc/pause/paused_heap.hpp"
#include "hotspot/gc/region_marks.hpp"

// A full collection marks the live objects, gives each its new address, rewrites every reference,
// and then slides the objects down. These are the parts of reading one that all collectors share.

namespace vmcore::hotspot {

/// For a title like "Phase 3: Adjust pointers"; unknown for any other.
GcPhase numbered_full_gc_phase(std::string_view title);

enum class RootProgress { done, before_heap, unknown };

/// Sets the barrier for a heap whose live objects are all in `moves`, and whose references are
/// partly rewritten.
void read_partly_adjusted(const Vm& stored, const HeapPlan& plan, Moves moves,
                          const AdjustProgress& progress, RootProgress roots, PausedHeap& heap);

/// Sets the barrier for a heap whose references are all rewritten. `elsewhere` leads from a new
/// address to the object's bytes, for those that have yet to arrive.
void read_partly_moved(RangeMap elsewhere, PausedHeap& heap);

/// Notes the objects that a thread is sliding onto their own place. The copy of such an object's
/// mark still holds its new address.
void note_sliding_objects(const Vm& stored, const HeapPlan& plan, const RangeMap& elsewhere,
                          PausedHeap& heap);

/// Either phase, for a collector that marks in a bitmap and hands out whole regions to its threads.
/// `bitmap` may have two bits for each possible start, of which either means live.
void read_marked_compaction(const Vm& stored, const HeapPlan& plan, const MarkBitmap& bitmap,
                            GcPhase phase, PausedHeap& heap);

/// Calls `visit(address)` for each mark in `range`, in order.
template <class Visit>
void for_each_mark(const Vm& vm, const MarkBitmap& bitmap, AddressRange range, const Visit& visit) {
  if (range.empty()) return;
  Space space{{range.begin}};
  space.tams = range.end;
  const RegionMarks marks(vm.memory(), bitmap, space);
  for (Address at = marks.next_marked(range.begin); at < range.end;
       at = marks.next_marked(at + (std::uint64_t{1} << bitmap.log_bytes_per_bit))) {
    visit(at);
  }
}

}  // namespace vmcore::hotspot
