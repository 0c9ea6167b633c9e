#include "analysis/graph/object_index.hpp"

#include <algorithm>
#include <utility>

#include "vmcore/base/parallel.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

namespace {

constexpr std::size_t kChunkWords = ObjectStarts::kChunkBits / 64;

}  // namespace

ObjectIndex::ObjectIndex(const ObjectStarts& starts, unsigned jobs)
    : is_chunk_used_(starts.chunk_count()) {
  std::vector<std::uint64_t> counts(starts.chunk_count());
  parallel_for(counts.size(), jobs, [&](std::size_t chunk, unsigned /*worker*/) {
    std::uint64_t count = 0;
    for (const std::uint64_t bits : starts.chunk(chunk)) count += std::popcount(bits);
    counts[chunk] = count;
  });
  std::vector<std::pair<std::size_t, ObjectId>> used;  // each chunk, with its first id
  std::uint64_t total = 0;
  for (std::size_t chunk = 0; chunk < counts.size(); ++chunk) {
    if (counts[chunk] == 0) continue;
    is_chunk_used_[chunk] = 1;
    used.emplace_back(chunk, total);
    total += counts[chunk];
  }
  if (total > kMostObjects) {
    throw InputError(FindingKind::too_many_objects,
                     fmt::format("the heap holds over {} objects, which is the limit for the "
                                 "object graph; `histogram` has none",
                                 with_commas(kMostObjects)));
  }
  words_ = FlatArray<Word>(used.size() * kChunkWords);
  parallel_for(used.size(), jobs, [&](std::size_t index, unsigned /*worker*/) {
    auto [chunk, id] = used[index];
    Word* word = &words_[index * kChunkWords];
    for (const std::uint64_t bits : starts.chunk(chunk)) {
      *word++ = {bits, id};
      id += std::popcount(bits);
    }
  });
  adopt({starts.base(), is_chunk_used_, words_.all()});
}

void ObjectIndex::adopt(const Arrays& arrays) {
  arrays_ = arrays;
  base_ = arrays.base;
  const Word* words = arrays.words.data();
  for (const std::uint8_t is_used : arrays.is_chunk_used) {
    const Address start = base_ + (chunks_.size() << ObjectStarts::kChunkShift);
    chunks_.push_back(is_used != 0 ? words : nullptr);
    for (std::size_t first = 0; is_used != 0 && first < kChunkWords; first += kBlockWords) {
      const Word& last = words[kBlockWords - 1];
      size_ = last.before + std::popcount(std::uint64_t{last.starts});
      if (size_ != words->before)
        blocks_.push_back({start + first * 64 * kWord, words, words->before});
      words += kBlockWords;
    }
  }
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
