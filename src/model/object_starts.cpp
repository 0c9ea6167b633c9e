#include "model/object_starts.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "vmcore/base/text.hpp"

namespace vmcore {

void ObjectStarts::allocate(const std::vector<bool>& wanted) {
  constexpr std::size_t kChunkWords = kChunkBits / 64;
  words_ = FlatArray<std::uint64_t>(std::ranges::count(wanted, true) * kChunkWords);
  chunks_.clear();
  std::size_t used = 0;
  for (const bool is_wanted : wanted)
    chunks_.push_back(is_wanted ? &words_[kChunkWords * used++] : nullptr);
}

ObjectStarts::ObjectStarts(const AddressSpace& memory, const std::vector<HeapRegion>& regions) {
  if (regions.empty()) return;
  base_ = regions.front().start;
  const std::uint64_t span = regions.back().top - base_;
  if (span > Limits::kHeapBytes) {
    throw CorruptData(base_, fmt::format("the heap spans {}, over the limit of {}",
                                         human_bytes(span), human_bytes(Limits::kHeapBytes)));
  }
  std::vector<bool> wanted((span >> kChunkShift) + 1);
  for (const Segment& segment : memory.segments()) {
    const AddressRange part{std::max(segment.range.begin, base_),
                            std::min(segment.range.end, base_ + span)};
    if (segment.data == nullptr || part.empty()) continue;
    for (std::uint64_t i = (part.begin - base_) >> kChunkShift;
         i <= (part.end - base_) >> kChunkShift; ++i) {
      wanted[i] = true;
    }
  }
  allocate(wanted);
}

void ObjectStarts::clear() {
  allocate({chunks_.begin(), chunks_.end()});
}

void ObjectStarts::add(std::span<const HeapObject> objects) {
  if (objects.empty()) return;
  const auto word_of = [&](Address address) {
    const std::uint64_t offset = address - base_;
    return &chunks_[offset >> kChunkShift][offset / kWord % kChunkBits / 64];
  };
  // Another thread's objects can share only the first and the last word of a batch.
  std::uint64_t* const first = word_of(objects.front().address);
  std::uint64_t* word = first;
  std::uint64_t bits = 0;
  for (const HeapObject& object : objects) {
    if (std::uint64_t* next = word_of(object.address); next != word) {
      word == first ? void(std::atomic_ref(*word) |= bits) : void(*word = bits);
      word = next;
      bits = 0;
    }
    bits |= std::uint64_t{1} << ((object.address - base_) / kWord % 64);
  }
  std::atomic_ref(*word) |= bits;
}

void ObjectStarts::list(AddressRange range, std::vector<Address>& found) const {
  found.clear();
  if (range.end <= base_) return;
  const std::uint64_t end =
      std::min(align_up(range.end - base_, kWord) / kWord, chunks_.size() * kChunkBits);
  for (std::uint64_t bit = align_up(std::max(range.begin, base_) - base_, kWord) / kWord; bit < end;
       bit = bit / 64 * 64 + 64) {
    const std::uint64_t* chunk = chunks_[bit / kChunkBits];
    std::uint64_t bits = chunk != nullptr ? chunk[bit % kChunkBits / 64] >> (bit % 64) : 0;
    if (end - bit < 64) bits &= (std::uint64_t{1} << (end - bit)) - 1;
    for (const Address first = base_ + bit * kWord; bits != 0; bits &= bits - 1)
      found.push_back(first + std::countr_zero(bits) * kWord);
  }
}

Address ObjectStarts::next(Address address, Address ceiling) const {
  if (ceiling <= base_) return {};
  const std::uint64_t end =
      std::min(align_up(ceiling - base_, kWord) / kWord, chunks_.size() * kChunkBits);
  for (std::uint64_t bit = address < base_ ? 0 : (address - base_) / kWord + 1; bit < end;) {
    const std::uint64_t* chunk = chunks_[bit / kChunkBits];
    if (chunk == nullptr) {
      bit = bit / kChunkBits * kChunkBits + kChunkBits;
    } else if (const std::uint64_t above = chunk[bit % kChunkBits / 64] >> (bit % 64); above == 0) {
      bit = bit / 64 * 64 + 64;
    } else {
      bit += std::countr_zero(above);
      return bit < end ? base_ + bit * kWord : Address();
    }
  }
  return {};
}

Address ObjectStarts::previous(Address address, Address floor) const {
  floor = std::max(floor, base_);
  if (address <= floor || chunks_.empty()) return {};
  const std::uint64_t lowest = (floor - base_) / kWord;
  // `end` counts the bits that are still to be searched.
  for (std::uint64_t end =
           std::min(align_up(address - base_, kWord) / kWord, chunks_.size() * kChunkBits);
       end > lowest;) {
    const std::uint64_t last = end - 1;
    const std::uint64_t* chunk = chunks_[last / kChunkBits];
    if (chunk == nullptr) {
      end = last / kChunkBits * kChunkBits;
    } else if (const std::uint64_t below = chunk[last % kChunkBits / 64] << (63 - last % 64);
               below == 0) {
      end = last / 64 * 64;
    } else {
      const std::uint64_t bit = last - std::countl_zero(below);
      return bit >= lowest ? base_ + bit * kWord : Address();
    }
  }
  return {};
}

}  // namespace vmcore
