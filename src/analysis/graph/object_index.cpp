#include "analysis/graph/object_index.hpp"

#include <algorithm>
#include <utility>

#include "base/memory_room.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

ObjectIndex::ObjectIndex(const ObjectStarts& starts)
    : base_(starts.base()), chunks_(starts.chunk_count()) {
  std::size_t total = 0;
  std::vector<bool> is_used(chunks_.size());
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    is_used[i] = !std::ranges::all_of(starts.chunk(i), std::logical_not());
    if (is_used[i]) total += starts.chunk(i).size();
  }
  memory_room().require(total * sizeof(Word), "numbering the heap's objects");
  words_ = FlatArray<Word>(total);
  Word* unused = words_.data();
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    const std::span<const std::uint64_t> bits = starts.chunk(i);
    if (!is_used[i]) continue;
    Word* const words = std::exchange(unused, unused + bits.size());
    chunks_[i] = words;
    for (std::size_t first = 0; first < bits.size(); first += kBlockWords) {
      if (std::ranges::all_of(bits.subspan(first, kBlockWords), std::logical_not())) continue;
      blocks_.push_back({base_ + (i << ObjectStarts::kChunkShift) + first * 64 * kWord,
                         &words[first], static_cast<ObjectId>(count)});
      for (std::size_t word = first; word < first + kBlockWords; ++word) {
        words[word] = {bits[word], static_cast<ObjectId>(count)};
        count += std::popcount(bits[word]);
      }
    }
    if (count > kMostObjects) {
      throw InputError(FindingKind::too_many_objects,
                       fmt::format("the heap holds over {} objects, which is the limit for the "
                                   "object graph; `histogram` has none",
                                   with_commas(kMostObjects)));
    }
  }
  size_ = static_cast<std::uint32_t>(count);
}

void ObjectIndex::addresses(ObjectId first, std::span<Address> found) const {
  auto block = std::ranges::upper_bound(blocks_, first, {}, &Block::first) - 1;
  std::size_t word = std::ranges::upper_bound(block->words, block->words + kBlockWords, first, {},
                                              [](const Word& each) { return each.before; }) -
                     block->words - 1;
  std::uint64_t bits = block->words[word].starts;
  for (ObjectId id = block->words[word].before; id < first; ++id) bits &= bits - 1;
  for (Address& address : found) {
    while (bits == 0) {
      if (++word == kBlockWords) {
        ++block;
        word = 0;
      }
      bits = block->words[word].starts;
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
