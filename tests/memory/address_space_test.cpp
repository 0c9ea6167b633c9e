#include "vmcore/memory/address_space.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <array>
#include <numeric>

#include "vmcore/base/error.hpp"

namespace vmcore {
namespace {

constexpr std::uint64_t kModelBytes = 96;

/// What each address holds, worked out one byte at a time.
struct ModelByte {
  Presence presence = Presence::unmapped;
  const std::uint8_t* data = nullptr;
};
using ByteMap = std::array<ModelByte, 2 * kModelBytes>;

const std::uint8_t* backing_bytes() {
  static const auto bytes = [] {
    std::array<std::uint8_t, 256> counting{};
    std::iota(counting.begin(), counting.end(), 0);
    return counting;
  }();
  return bytes.data();
}

std::uint64_t pick_below(std::uint64_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint64_t>(0, limit));
}

std::vector<Segment> pick_segments(Presence with_data) {
  std::vector<Segment> segments(pick_below(12));
  for (Segment& segment : segments) {
    const Address begin(pick_below(kModelBytes));
    segment.range = {begin, begin + pick_below(32)};
    segment.presence =
        std::array{with_data, with_data, Presence::not_dumped, Presence::cut_off}[pick_below(4)];
    // Two shifts, so that some neighbours are adjacent in the file and some are not.
    if (segment.presence == with_data)
      segment.data = backing_bytes() + begin.value() + 100 * pick_below(2);
  }
  return segments;
}

ByteMap model_of(const std::vector<Segment>& segments) {
  ByteMap map;
  for (std::uint64_t at = 0; at < map.size(); ++at) {
    const Segment* first = nullptr;
    for (const Segment& each : segments) {
      if (!each.range.contains(Address(at))) continue;
      if (first == nullptr || each.range.begin < first->range.begin) first = &each;
    }
    if (first == nullptr) continue;
    map[at].presence = first->presence;
    if (first->data != nullptr) map[at].data = first->data + (Address(at) - first->range.begin);
  }
  return map;
}

void check_read(const AddressSpace& memory, const ByteMap& map, std::uint64_t start,
                std::uint64_t size) {
  std::vector<std::uint8_t> expected;
  while (expected.size() < size && map[start + expected.size()].data != nullptr) {
    expected.push_back(*map[start + expected.size()].data);
  }
  std::vector<std::uint8_t> scratch(size);
  RC_ASSERT(memory.try_copy(Address(start), scratch) == (expected.size() == size));
  try {
    const Bytes found = memory.bytes(Address(start), size, scratch);
    RC_ASSERT(std::vector(found.begin(), found.end()) == expected);
  } catch (const CorruptData& fault) {
    const std::uint64_t first_missing = start + expected.size();
    RC_ASSERT(expected.size() < size);
    RC_ASSERT(fault.address().value() == first_missing);
    RC_ASSERT((dynamic_cast<const MissingMemory*>(&fault) == nullptr) ==
              (map[first_missing].presence == Presence::unmapped));
  }
}

void check_against_model(const AddressSpace& memory, const ByteMap& map) {
  const std::uint64_t start = pick_below(kModelBytes);
  const AddressRange range{Address(start), Address(start + pick_below(kModelBytes))};
  const AddressSpace gaps(memory.gaps(range));
  for (std::uint64_t at = 0; at < map.size(); ++at) {
    RC_ASSERT(memory.presence(Address(at)) == map[at].presence);
    const Bytes view = memory.view(Address(at));
    RC_ASSERT(view.data() == map[at].data);
    if (!view.empty()) RC_ASSERT(&view.back() == map[at + view.size() - 1].data);
    const Segment* gap = gaps.segment_at(Address(at));
    RC_ASSERT((gap != nullptr) == (range.contains(Address(at)) && map[at].data == nullptr));
    if (gap != nullptr) RC_ASSERT(gap->presence == map[at].presence);
  }
  for (int i = 0; i < 16; ++i) check_read(memory, map, pick_below(kModelBytes), pick_below(40));
}

TEST(AddressSpace, AgreesWithAMapOfBytes) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<Segment> segments = pick_segments(Presence::in_core);
    check_against_model(AddressSpace(segments), model_of(segments));
  }));
}

TEST(AddressSpace, PatchesFillOnlyWhatIsLacking) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<Segment> segments = pick_segments(Presence::in_core);
    const std::vector<Segment> patches = pick_segments(Presence::in_file);
    ByteMap map = model_of(segments);
    const ByteMap patch = model_of(patches);
    for (std::size_t at = 0; at < map.size(); ++at) {
      const bool gains_bytes = map[at].data == nullptr && patch[at].data != nullptr;
      if (gains_bytes || map[at].presence == Presence::unmapped) map[at] = patch[at];
    }
    check_against_model(AddressSpace(segments).filled_with(patches), map);
  }));
}

TEST(AddressSpace, AWildSizeFaultsWithoutAllocating) {
  const AddressSpace memory(
      {{{Address(~0ULL - 8), Address(~0ULL)}, Presence::in_core, backing_bytes()}});
  std::vector<std::uint8_t> scratch;
  EXPECT_THROW(memory.bytes(Address(~0ULL - 8), ~0ULL, scratch), CorruptData);
  EXPECT_EQ(scratch.capacity(), 0U);
}

TEST(AddressSpace, AStringMaySpanSegmentsUpToItsLimit) {
  const AddressSpace memory(
      {{{Address(8), Address(10)}, Presence::in_core, &backing_bytes()[std::size_t{'a'}]},
       {{Address(10), Address(11)}, Presence::in_core, &backing_bytes()[std::size_t{'x'}]},
       {{Address(11), Address(12)}, Presence::in_core, backing_bytes()}});
  EXPECT_EQ(memory.c_string(Address(8), 3), "abx");
  EXPECT_THROW(memory.c_string(Address(8), 2), CorruptData);
}

}  // namespace
}  // namespace vmcore
