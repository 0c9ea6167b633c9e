#include "hotspot/gc/walk/benign_causes.hpp"

#include <algorithm>

#include "hotspot/gc/walk/fast_scan.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/objects/references.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore::hotspot {

/// The last stale object of a block may reach into what follows, even into another thread's buffer,
/// and the walk then breaks there.
bool BenignCauses::is_half_built(const Space& space, AddressRange extent) const {
  const auto held_from = [&](const std::set<Address>& held, Address start) {
    const auto first = held.lower_bound(start);
    return first != held.end() && *first < extent.end;
  };
  if (const Tlab* buffer = tlab_holding(plan_, extent.begin)) {
    if (allocations_.threads.contains(buffer->thread) &&
        (extent.end >= buffer->top || allocations_.lacks_registers ||
         held_from(allocations_.held_in_tlabs, buffer->start)))
      return true;
    if (extent.begin - buffer->start >= kLargeObjectBytes) return false;
  } else if (allocations_.any_busy && extent.end == space.top) {
    return true;
  }
  // A thread in the VM holds the addresses of many objects that it is not building.
  const bool may_lie_in_block = held_from(allocations_.held_elsewhere, space.start) ||
                                (allocations_.any_in_vm && (space.packing == Packing::humongous ||
                                                            allocations_.lacks_registers));
  return may_lie_in_block && !is_live_object(extent);
}

bool BenignCauses::is_live_object(AddressRange extent) const {
  bool is_live = false;
  Findings reported_elsewhere;
  reported_elsewhere.attempt("the roots", [&] {
    if (may_be_garbage(extent)) return;
    // A walk also gives up on a sound array when it cannot parse the block after it.
    const std::optional<HeapObject> sound = trace().object_containing(extent.begin);
    is_live = !sound || extent.size() <= sound->bytes;
  });
  return is_live;
}

const HeapTrace& BenignCauses::trace() const {
  return trace_.make(vm_, plan_, available_cpus());
}

bool BenignCauses::may_be_garbage(AddressRange extent) const {
  return extent.empty() || !trace().surely_reaches(extent.begin);
}

std::optional<BenignCause> BenignCauses::at(const Space& space, AddressRange extent) const {
  if (plan_.may_hold_stale_garbage && space.generation == Generation::old &&
      may_be_garbage(extent)) {
    return BenignCause{FindingKind::gc_in_progress,
                       "in garbage that a concurrent collection has not yet freed"};
  }
  if (plan_.eden_has_gaps && space.kind == RegionKind::eden)
    return BenignCause{FindingKind::unparsable_gap, "between the parts of a NUMA eden"};
  if (extent.empty() || !is_half_built(space, extent)) return std::nullopt;
  return kWhileAllocating;
}

/// What a collection leaves of a live object has a forwarding pointer for its mark.
Address BenignCauses::first_stale_copy(const std::set<Address>& held) const {
  constexpr std::uint64_t kMostObjects = 1U << 18;
  std::uint64_t seen = 0;
  Address cursor;
  for (const Address start : held) {
    const Space* space = space_holding(plan_, start);
    if (space == nullptr || space->generation != Generation::young || start < cursor) continue;
    const auto next = std::ranges::upper_bound(plan_.tlabs, start, {}, &Tlab::top);
    const Address end = next != plan_.tlabs.end() ? std::min(next->top, space->top) : space->top;
    for (cursor = start; cursor < end && ++seen < kMostObjects;) {
      const DecodedObject object = vm_.objects().decode(cursor);
      if (!object) break;
      if (vm_.is_in_heap(forwardee(object.mark))) return cursor;
      cursor += object.bytes;
    }
  }
  return {};
}

bool BenignCauses::may_show_stale_objects() const {
  return allocations_.follows_pause || first_stale_copy(allocations_.held_in_tlabs) ||
         first_stale_copy(allocations_.held_elsewhere);
}

}  // namespace vmcore::hotspot
