#include "hotspot/gc/region_marks.hpp"

#include <utility>

namespace vmcore::hotspot {

std::size_t RegionMarks::list_after(Address from, std::span<std::uint64_t> distances) const {
  constexpr int kAtOnce = 8;
  const unsigned shift = shift_;
  const std::uint64_t first_bit = (from - start_) >> shift;
  const std::uint64_t end_bit = align_up(limit_ - start_, std::uint64_t{1} << shift) >> shift;
  std::uint64_t* next = distances.data();
  const std::uint64_t* const full = next + distances.size() - kListRoom;
  std::uint64_t wanted = ~std::uint64_t{1} << (first_bit % 64);
  for (std::uint64_t bit = first_bit / 64 * 64; bit < end_bit; bit += 64) {
    if (next > full) return next - distances.data();
    if (end_bit - bit < 64) wanted &= (std::uint64_t{1} << (end_bit - bit)) - 1;
    std::uint64_t marks = word(bit / 64) & std::exchange(wanted, ~std::uint64_t{0});
    const std::uint64_t base = start_ + (bit << shift) - from;
    // Writing a few too many is cheaper than a branch on each mark.
    std::uint64_t* const end = next + std::popcount(marks);
    for (; next < end; next += kAtOnce) {
#pragma GCC unroll kAtOnce
      for (int i = 0; i < kAtOnce; ++i, marks &= marks - 1)
        next[i] = base + (std::uint64_t{1} * std::countr_zero(marks | 1ULL << 63) << shift);
    }
    next = end;
  }
  *next++ = limit_ - from;
  return next - distances.data();
}

}  // namespace vmcore::hotspot
