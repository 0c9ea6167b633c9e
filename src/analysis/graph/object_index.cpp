#include "analysis/graph/object_index.hpp"

#include <algorithm>

#include "vmcore/base/text.hpp"

namespace vmcore {

ObjectIndex::ObjectIndex(ObjectStarts starts)
    : starts_(std::move(starts)), base_(starts_.base()), chunks_(starts_.chunk_count()) {
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    const std::span<const std::uint64_t> words = starts_.chunk(i);
    Chunk& chunk = chunks_[i];
    for (std::size_t first = 0; first < words.size(); first += kBlockWords) {
      if (std::ranges::all_of(words.subspan(first, kBlockWords), std::logical_not())) continue;
      if (chunk.words == nullptr) chunk = {words.data(), FlatArray<ObjectId>(words.size())};
      blocks_.push_back({base_ + (i << ObjectStarts::kChunkShift) + first * 64 * kWord,
                         &words[first], &chunk.ranks[first], static_cast<ObjectId>(count)});
      for (std::size_t word = first; word < first + kBlockWords; ++word) {
        chunk.ranks[word] = static_cast<ObjectId>(count);
        count += std::popcount(words[word]);
      }
    }
    if (count > kMostObjects) {
      throw InputError("too_many_objects",
                       fmt::format("the heap holds over {} objects, which is the limit for the "
                                   "object graph; `histogram` has none",
                                   with_commas(kMostObjects)));
    }
  }
  size_ = static_cast<std::uint32_t>(count);
}

void ObjectIndex::addresses(ObjectId first, std::span<Address> found) const {
  auto block = std::ranges::upper_bound(blocks_, first, {}, &Block::first) - 1;
  std::size_t word =
      std::upper_bound(block->ranks, block->ranks + kBlockWords, first) - block->ranks - 1;
  std::uint64_t bits = block->words[word];
  for (ObjectId id = block->ranks[word]; id < first; ++id) bits &= bits - 1;
  for (Address& address : found) {
    while (bits == 0) {
      if (++word == kBlockWords) {
        ++block;
        word = 0;
      }
      bits = block->words[word];
    }
    address = block->start + (word * 64 + std::countr_zero(bits)) * kWord;
    bits &= bits - 1;
  }
}

Address ObjectIndex::address_of(ObjectId id) const {
  Address address;
  addresses(id, {&address, 1});
  return address;
}

}  // namespace vmcore
