#pragma once

#include "hotspot/gc/object_decoder.hpp"

namespace vmcore::hotspot {

/// Finds where objects start without walking up to them: after damage, and to split a space.
class ObjectFinder {
 public:
  ObjectFinder(const AddressSpace& memory, const ObjectDecoder& objects)
      : memory_(memory), objects_(objects) {}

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
};

}  // namespace vmcore::hotspot
