#pragma once

#include "native_image/image/chunk.hpp"

namespace vmcore::native_image {

/// The objects that the builder wrote, among which are the VM's own tables. They never move or die.
class ImageHeap {
 public:
  ImageHeap(const Image& image, Findings& findings);

  const std::vector<Chunk>& chunks() const { return chunks_; }
  AddressRange range() const { return {chunks_.front().header, chunks_.back().end}; }
  const std::vector<Address>& hubs() const { return hubs_; }
  /// Those large enough to be a table. Tables whose holder was folded into the code are known only
  /// by their shape.
  const std::vector<Address>& large_byte_arrays() const { return large_byte_arrays_; }
  /// Not for a String or a byte[].
  std::vector<Address> instances_of(Address hub) const;
  /// Those of `objects` that no other object of the image heap refers to.
  std::vector<Address> without_referrers(std::vector<Address> objects) const;

 private:
  struct Placed {
    std::uint32_t hub;
    std::uint32_t object;
  };

  void read_chunks(Findings& findings);
  void index_objects(const Chunk& chunk);

  const Image& image_;
  std::vector<Chunk> chunks_;
  std::vector<Address> hubs_;
  std::vector<Address> large_byte_arrays_;
  std::vector<Placed> others_;  // as offsets from the base
};

}  // namespace vmcore::native_image
