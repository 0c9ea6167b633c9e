#pragma once

#include <bit>
#include <vector>

#include "hotspot/gc/heap_plan.hpp"
#include "vmcore/memory/address_space.hpp"

namespace vmcore::hotspot {

/// The part of the mark bitmap that covers one space up to its `marked_until`.
class RegionMarks {
 public:
  /// Throws CorruptData if that part is not in the core.
  RegionMarks(const AddressSpace& memory, const MarkBitmap& bitmap, const Space& space)
      : start_(space.start), limit_(space.marked_until), shift_(bitmap.log_bytes_per_bit) {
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

  /// Goes from mark to mark, with no load or shift between those of one word.
  class Successors {
   public:
    Successors(const RegionMarks& marks, Address after)
        : words_(marks.words_), start_(marks.start_), limit_(marks.limit_), shift_(marks.shift_) {
      const std::uint64_t bit = (after - start_) >> shift_;
      first_bit_ = bit / 64 * 64;
      if (first_bit_ / 8 < words_.size())
        rest_ = load<std::uint64_t>(&words_[first_bit_ / 8]) & ~std::uint64_t{1} << (bit % 64);
    }

    /// The limit once there is no more.
    Address next() {
      while (rest_ == 0) {
        first_bit_ += 64;
        if (first_bit_ / 8 >= words_.size()) return limit_;
        rest_ = load<std::uint64_t>(&words_[first_bit_ / 8]);
      }
      const std::uint64_t bit = first_bit_ + std::countr_zero(rest_);
      rest_ &= rest_ - 1;
      return std::min(limit_, start_ + (bit << shift_));
    }

   private:
    Bytes words_;
    Address start_;
    Address limit_;
    unsigned shift_;
    std::uint64_t first_bit_ = 0;
    std::uint64_t rest_ = 0;
  };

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
