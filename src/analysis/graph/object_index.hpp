#pragma once

#include <bit>

#include "analysis/graph/object_id.hpp"
#include "base/flat_array.hpp"
#include "base/prefetch.hpp"
#include "model/object_starts.hpp"

namespace vmcore {

/// Numbers the objects densely: an id is the count of start bits below the object's own.
class ObjectIndex {
 public:
  /// Together, so that a lookup misses the cache once.
  struct [[gnu::packed]] Word {
    std::uint64_t starts;
    ObjectId before;
  };
  struct Arrays {
    Address base;
    std::span<const std::uint8_t> is_chunk_used;
    std::span<const Word> words;  ///< of the chunks that are
  };

  /// Throws InputError past kMostObjects.
  ObjectIndex(const ObjectStarts& starts, unsigned jobs);
  /// Those of another index, which must outlive this.
  explicit ObjectIndex(const Arrays& arrays) { adopt(arrays); }

  const Arrays& arrays() const { return arrays_; }
  std::uint32_t size() const { return size_; }

  /// kNoObject unless an object starts at `address`.
  [[gnu::always_inline]] ObjectId find(Address address) const {
    const Word* word = word_of(address);
    if (word == nullptr || (address - base_) % kWord != 0) return kNoObject;
    const std::uint64_t up_to = word->starts << (63 - (address - base_) / kWord % 64);
    return up_to >> 63 != 0 ? word->before + std::popcount(up_to) - 1 : kNoObject;
  }

  /// Starts the load of a find() that is soon to come.
  void prefetch(Address address) const { load_early(word_of(address)); }

  /// The addresses of consecutive objects, all of which must exist.
  void addresses(ObjectId first, std::span<Address> found) const;
  Address address_of(ObjectId id) const;

 private:
  /// A stretch of the bitmap that is not empty.
  struct Block {
    Address start;
    const Word* words;
    ObjectId first;
  };
  static constexpr std::size_t kBlockWords = 1024;

  void adopt(const Arrays& arrays);

  [[gnu::always_inline]] const Word* word_of(Address address) const {
    const std::uint64_t offset = address - base_;
    if (offset >> ObjectStarts::kChunkShift >= chunks_.size()) return nullptr;
    const Word* chunk = chunks_[offset >> ObjectStarts::kChunkShift];
    return chunk != nullptr ? chunk + offset / kWord % ObjectStarts::kChunkBits / 64 : nullptr;
  }

  Address base_;
  std::vector<const Word*> chunks_;
  std::vector<std::uint8_t> is_chunk_used_;
  FlatArray<Word> words_;
  Arrays arrays_;
  std::vector<Block> blocks_;
  std::uint32_t size_ = 0;
};

}  // namespace vmcore
