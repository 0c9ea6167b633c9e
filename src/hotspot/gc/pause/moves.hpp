#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/gc/pause/range_map.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "model/object_starts.hpp"

namespace vmcore::hotspot {

/// A live object of a full collection.
struct Move {
  Address from;  ///< where it was before the collection
  Address to;    ///< where it will be after
  Address now;   ///< where its bytes are
  std::uint64_t bytes = 0;
};

/// From the old and the new address of each live object to where it is now.
struct Moves {
  Moves(const Vm& vm, const HeapPlan& plan);

  void add(const Move& move) {
    by_old.add(move.from, move.bytes, move.now);
    by_new.add(move.to, move.bytes, move.now);
    starts.claim(move.now);
  }
  void finish() {
    by_old.finish();
    by_new.finish();
  }

  RangeMap by_old;
  RangeMap by_new;
  ObjectStarts starts;  ///< as they are now
};

/// Reads the new address that a full collection has put in a mark word.
class FullGcForwarding {
 public:
  explicit FullGcForwarding(const Vm& vm);

  /// Null if the mark holds none.
  Address new_address(std::uint64_t mark) const {
    constexpr std::uint64_t kForwarded = 3;
    if ((mark & kForwarded) != kForwarded) return {};
    const Address address = offset_mask_ != 0 ? heap_.begin + ((mark & offset_mask_) >> 2) * kWord
                                              : Address(mark & ~kForwarded);
    return heap_.contains(address) && address.value() % kWord == 0 ? address : Address();
  }

 private:
  AddressRange heap_;
  std::uint64_t offset_mask_ = 0;  // zero if the mark holds the address itself
};

/// The spaces with their tops at their ends, since a compaction sets the tops last.
std::vector<HeapRegion> whole_spaces(const HeapPlan& plan);

}  // namespace vmcore::hotspot
