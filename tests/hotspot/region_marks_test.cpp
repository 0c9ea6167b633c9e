#include "hotspot/gc/region_marks.hpp"

#include <gtest/gtest.h>

#include <random>

namespace vmcore::hotspot {
namespace {

TEST(RegionMarks, ListsGoFromMarkToMarkAndEndAtTheLimit) {
  constexpr Address kBitmap(0x1000);
  constexpr Address kHeap(0x100000);
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const unsigned shift = 3 + random() % 3;
    const std::uint64_t bits = 1 + random() % 1000;
    const std::uint64_t one_in = std::uint64_t{1} << (random() % 9);
    std::vector<std::uint8_t> bitmap(align_up(bits, 64) / 8);
    std::vector<std::uint64_t> expected;
    // Marks past the limit are those of other objects, and must be left out.
    for (std::uint64_t bit = 0; bit < bitmap.size() * 8; ++bit) {
      if (random() % one_in != 0) continue;
      bitmap[bit / 8] |= 1U << (bit % 8);
      if (bit != 0 && bit < bits) expected.push_back(bit << shift);
    }
    expected.push_back(bits << shift);

    const AddressSpace memory(
        {{{kBitmap, kBitmap + bitmap.size()}, Presence::in_core, bitmap.data()}});
    Space space;
    space.start = kHeap;
    space.tams = kHeap + (bits << shift);
    const RegionMarks marks(memory, {kHeap, kBitmap, shift}, space);
    std::vector<std::uint64_t> room(RegionMarks::kListRoom + random() % 100);
    std::vector<std::uint64_t> found;
    for (std::uint64_t at = 0; at < bits << shift; at = found.back()) {
      const std::size_t count = marks.list_after(kHeap + at, room);
      ASSERT_GT(count, 0U);
      for (const std::uint64_t distance : std::span(room).first(count))
        found.push_back(at + distance);
    }
    ASSERT_EQ(found, expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace vmcore::hotspot
