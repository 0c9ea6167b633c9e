#pragma once

#include "openj9/objects.hpp"

namespace vmcore::openj9 {

/// An object, or room that holds none: a hole, a dead object, or the original of a copy.
struct Block {
  std::uint64_t room = 0;  ///< zero if it is neither
  std::optional<ObjectHeader> object;
};

/// Reads whatever lies at a place in the heap.
class BlockReader {
 public:
  explicit BlockReader(const Vm& vm);

  /// It must end by `bound`.
  Block at(Address address, Address bound) const;

  /// How far up to `most` blocks lead from `start`, and how many of them were objects.
  struct Chain {
    Address end;
    std::uint64_t objects = 0;
  };
  Chain follow(Address start, Address bound, std::uint64_t most) const;
  /// The first address in `search` that starts `length` objects in a row, or fewer and holes that
  /// end exactly at `bound`. `search.end` if there is none.
  Address find_chain(AddressRange search, Address bound, unsigned length) const;
  /// The first object in `search` from which blocks lead exactly to `goal`; else null.
  Address find_leading_to(AddressRange search, Address goal) const;

  /// Why no block starts at `address`.
  Finding explain(Address address) const;

 private:
  Block read(Address address) const;
  Block original_of(Address copy) const;
  Block of_unloaded_class(Address address, std::uint64_t word) const;
  /// The first address in `search` that is in the core.
  Address next_present(AddressRange search) const;

  const Vm& vm_;
  const Objects& objects_;
  Capability fields_;
  Member hole_bytes_;
  bool may_have_copies_;
};

}  // namespace vmcore::openj9
