#pragma once

#include <bit>
#include <span>
#include <vector>

#include "hotspot/gc/heap_plan.hpp"
#include "vmcore/memory/address_space.hpp"

namespace vmcore::hotspot {

/// The part of the mark bitmap that covers one space up to its `tams`.
class RegionMarks {
 public:
  /// Throws CorruptData if that part is not in the core.
  RegionMarks(const AddressSpace& memory, const MarkBitmap& bitmap, const Space& space)
      : start_(space.start), limit_(space.tams), shift_(bitmap.log_bytes_per_bit) {
    const std::uint64_t bits = align_up(limit_ - start_, std::uint64_t{64} << shift_) >> shift_;
    words_ = memory.bytes(bitmap.data + ((start_ - bitmap.heap_start) >> shift_) / 8, bits / 8,
                          scratch_);
  }
  RegionMarks(const RegionMarks&) = delete;
  RegionMarks& operator=(const RegionMarks&) = delete;

  /// The first marked address at or after `from`, or the limit.
  Address next_marked(Address from) const {
    for (std::uint64_t bit = (from - start_) >> shift_; bit / 8 < words_.size();
         bit = (bit | 63) + 1) {
      if (const std::uint64_t rest = word(bit / 64) >> (bit % 64); rest != 0) {
        return std::min(limit_, start_ + ((bit + std::countr_zero(rest)) << shift_));
      }
    }
    return limit_;
  }

  /// The least room that list_after() needs.
  static constexpr std::size_t kListRoom = 65;

  /// Fills the front of `distances` with how far the marks after `from` are from it, and the limit
  /// as the last of all. Returns how many, at least one.
  std::size_t list_after(Address from, std::span<std::uint64_t> distances) const;

 private:
  std::uint64_t word(std::uint64_t index) const {
    return load<std::uint64_t>(&words_[index * kWord]);
  }

  Address start_;
  Address limit_;
  unsigned shift_;
  std::vector<std::uint8_t> scratch_;
  Bytes words_;
};

}  // namespace vmcore::hotspot
