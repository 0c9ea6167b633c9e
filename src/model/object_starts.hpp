#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "base/flat_array.hpp"
#include "base/prefetch.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore {

/// One bit for each word of the heap: whether an object starts there. It is kept in chunks, so
/// memory goes only to the parts of the heap that are in use and in the core.
class ObjectStarts {
 public:
  ObjectStarts() = default;
  ObjectStarts(const AddressSpace& memory, const std::vector<HeapRegion>& regions);

  /// Threads may add different objects at once.
  void add(std::span<const HeapObject> objects);
  void clear();

  /// What a lookup needs, small enough to stay in registers.
  struct View {
    Address base;
    std::span<std::uint64_t* const> chunks;

    /// Null if no object can start at `address`.
    [[gnu::always_inline]] std::uint64_t* find_word(Address address) const {
      const std::uint64_t offset = address - base;
      if (offset >> kChunkShift >= chunks.size() || offset % kWord != 0) return nullptr;
      std::uint64_t* chunk = chunks[offset >> kChunkShift];
      return chunk != nullptr ? chunk + offset / kWord % kChunkBits / 64 : nullptr;
    }
    [[gnu::always_inline]] bool contains(Address address) const {
      const std::uint64_t* word = find_word(address);
      return word != nullptr && (*word >> ((address - base) / kWord % 64) & 1) != 0;
    }
  };
  View view() const { return {base_, chunks_}; }

  bool contains(Address address) const { return view().contains(address); }
  /// Starts the load of a question that is soon to come.
  void prefetch(Address address) const { load_early(find_word(address)); }

  /// Adds one start, and returns whether it is new. Threads may call this and is_claimed() at once.
  bool claim(Address address) {
    std::uint64_t* word = find_word(address);
    return word != nullptr &&
           (std::atomic_ref(*word).fetch_or(bit_of(address), std::memory_order_relaxed) &
            bit_of(address)) == 0;
  }
  bool is_claimed(Address address) const {
    std::uint64_t* word = find_word(address);
    return word != nullptr &&
           (std::atomic_ref(*word).load(std::memory_order_relaxed) & bit_of(address)) != 0;
  }
  void remove(Address address) {
    if (std::uint64_t* word = find_word(address)) *word &= ~bit_of(address);
  }

  /// The nearest start above `address` and below `ceiling`; else null.
  Address next(Address address, Address ceiling) const;
  /// The nearest start below `address` and not below `floor`; else null.
  Address previous(Address address, Address floor) const;
  /// Replaces `found` with the starts in `range`, in order.
  void list(AddressRange range, std::vector<Address>& found) const;

  static constexpr unsigned kChunkShift = 26;
  static constexpr std::uint64_t kChunkBits = (std::uint64_t{1} << kChunkShift) / kWord;

  /// The address of the first chunk's first bit.
  Address base() const { return base_; }
  std::size_t chunk_count() const { return chunks_.size(); }
  /// Empty for a part of the heap that is not in the core.
  std::span<const std::uint64_t> chunk(std::size_t index) const {
    return {chunks_[index], chunks_[index] != nullptr ? kChunkBits / 64 : 0};
  }

 private:
  /// Gives a zeroed chunk to each place that is `wanted`.
  void allocate(const std::vector<bool>& wanted);

  std::uint64_t* find_word(Address address) const { return view().find_word(address); }
  std::uint64_t bit_of(Address address) const {
    return std::uint64_t{1} << ((address - base_) / kWord % 64);
  }

  Address base_;
  std::vector<std::uint64_t*> chunks_;
  FlatArray<std::uint64_t> words_;  // of all chunks together, so that they get huge pages
};

}  // namespace vmcore
