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

 private:
  bool starts_chain(Address candidate, Address bound, unsigned chain) const;
  bool is_plausible_mark(std::uint64_t mark) const;

  const AddressSpace& memory_;
  const ObjectDecoder& objects_;
};

}  // namespace vmcore::hotspot
