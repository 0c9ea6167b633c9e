#pragma once

#include "openj9/heap/block_reader.hpp"
#include "openj9/heap/heap_plan.hpp"
#include "openj9/heap/size_table.hpp"

namespace vmcore::openj9 {

/// One thread's way to list the objects of a stretch of a space.
class alignas(64) SpaceWalker {
 public:
  SpaceWalker(const Vm& vm, const HeapPlan& plan, const SizeTable& sizes)
      : vm_(vm), plan_(plan), sizes_(sizes), blocks_(vm) {}

  /// Lists the objects that start in `range`, and returns where the next block does. In a linear
  /// space a block must start the range.
  Address walk(const Space& space, AddressRange range);
  /// The same for a linear space, from where the first block seems to start, which it returns with
  /// that end. Both are null if it finds no such place, or damage.
  AddressRange walk_from_guess(const Space& space, AddressRange range);

  // What the last walk found.
  std::span<const HeapObject> objects() const { return std::span(objects_).first(count_); }
  const std::vector<AddressRange>& skipped() const { return skipped_; }

 private:
  void forget();
  void add(Address address, const ObjectHeader& header);
  Address walk_linear(const Space& space, AddressRange range, bool gives_up);
  Address scan(Address cursor, Address stop, Address bound);
  Address resume_after(Address damage, Address bound);
  bool last_is_array_up_to(Address end) const;
  void walk_marked(const Space& space, AddressRange range);
  void walk_cells(const Space& space);
  /// The first open buffer that ends after `address`; else an empty one at the space's top.
  AddressRange next_buffer(const Space& space, Address address) const;

  const Vm& vm_;
  const HeapPlan& plan_;
  const SizeTable& sizes_;
  BlockReader blocks_;
  std::vector<HeapObject> objects_;
  std::size_t count_ = 0;
  std::vector<AddressRange> skipped_;
};

}  // namespace vmcore::openj9
