#pragma once

#include <bit>

#include "analysis/graph/object_id.hpp"
#include "base/flat_array.hpp"
#include "model/object_starts.hpp"

namespace vmcore {

/// Numbers the objects densely: an id is the count of start bits below the object's own.
class ObjectIndex {
 public:
  /// Throws InputError past kMostObjects.
  explicit ObjectIndex(ObjectStarts starts);

  std::uint32_t size() const { return size_; }

  /// kNoObject unless an object starts at `address`.
  [[gnu::always_inline]] ObjectId find(Address address) const {
    const std::uint64_t offset = address - base_;
    if (offset >> ObjectStarts::kChunkShift >= chunks_.size() || offset % kWord != 0)
      return kNoObject;
    const Chunk& chunk = chunks_[offset >> ObjectStarts::kChunkShift];
    if (chunk.words == nullptr) return kNoObject;
    const std::uint64_t bit = offset / kWord % ObjectStarts::kChunkBits;
    const std::uint64_t up_to = chunk.words[bit / 64] << (63 - bit % 64);
    if (up_to >> 63 == 0) return kNoObject;
    return chunk.ranks[bit / 64] + std::popcount(up_to) - 1;
  }

  /// Starts the loads of a find() that is soon to come.
  void prefetch(Address address) const {
    const std::uint64_t offset = address - base_;
    if (offset >> ObjectStarts::kChunkShift >= chunks_.size()) return;
    const Chunk& chunk = chunks_[offset >> ObjectStarts::kChunkShift];
    if (chunk.words == nullptr) return;
    const std::uint64_t word = offset / kWord % ObjectStarts::kChunkBits / 64;
    __builtin_prefetch(chunk.words + word);
    __builtin_prefetch(chunk.ranks.data() + word);
  }

  /// The addresses of consecutive objects, all of which must exist.
  void addresses(ObjectId first, std::span<Address> found) const;
  Address address_of(ObjectId id) const;

 private:
  struct Chunk {
    const std::uint64_t* words = nullptr;
    FlatArray<ObjectId> ranks;  // for each word of a block, the objects before it
  };
  /// A stretch of the bitmap that is not empty.
  struct Block {
    Address start;
    const std::uint64_t* words;
    const ObjectId* ranks;
    ObjectId first;
  };
  static constexpr std::size_t kBlockWords = 1024;

  ObjectStarts starts_;
  Address base_;
  std::vector<Chunk> chunks_;
  std::vector<Block> blocks_;
  std::uint32_t size_ = 0;
};

}  // namespace vmcore
