#pragma once

#include <algorithm>

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/objects/object_decoder.hpp"

namespace vmcore::hotspot {

/// Finds where objects start without walking up to them: after damage, and to split a space.
class ObjectFinder {
 public:
  ObjectFinder(const Vm& vm, const HeapPlan& plan, const Space& space);

  /// The size of the free chunk at `address`; zero if there is none.
  std::uint64_t free_chunk_bytes(Address address) const;
  /// The room that an object takes, which in a free-list space may exceed its size.
  std::uint64_t block_bytes(std::uint64_t object_bytes) const {
    return std::max(object_bytes, smallest_block_);
  }

  /// The first address in `search` that starts `chain` valid objects in a row, or fewer that end
  /// exactly at `bound`. `search.end` if there is none.
  Address find(AddressRange search, Address bound, unsigned chain) const;

  /// The first address in `search` from which valid objects lead exactly to `goal`; else null.
  Address find_leading_to(AddressRange search, Address goal) const;

  /// Whether `array` ends in several objects of different classes, as it does when a wrong
  /// length makes it end exactly where a later object starts.
  bool ends_in_objects(AddressRange array) const;

  /// Whether `gap` starts as an object does, though its class may be gone.
  bool may_be_dead_object(AddressRange gap) const;

 private:
  struct Chain {
    Address end;
    std::uint64_t objects = 0;
    bool has_several_classes = false;
  };

  /// Follows up to `most` valid objects from `start`, none of which passes `bound`.
  Chain follow(Address start, Address bound, std::uint64_t most) const;
  /// The first address in `search` that holds a known class pointer; else `search.end`.
  Address next_candidate(AddressRange search) const;
  bool is_plausible_mark(std::uint64_t mark) const;

  const AddressSpace& memory_;
  const ObjectDecoder& objects_;
  bool has_narrow_references_;
  std::uint64_t smallest_block_;  // zero unless the space has free chunks
};

}  // namespace vmcore::hotspot
