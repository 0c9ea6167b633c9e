#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "native_image/code/code_entries.hpp"
#include "native_image/code/frame_record.hpp"
#include "native_image/fields/layout_rule.hpp"
#include "vmcore/base/error.hpp"

namespace vmcore::native_image {
namespace {

/// Writes numbers as the builder's TypeWriter does.
struct TableWriter {
  std::vector<std::uint8_t> bytes;

  TableWriter& raw(std::initializer_list<std::uint8_t> more) {
    bytes.insert(bytes.end(), more);
    return *this;
  }
  TableWriter& plain(std::uint64_t number) {
    for (; number >= 192; number = (number - 192) / 64) bytes.push_back(192 + (number - 192) % 64);
    bytes.push_back(number);
    return *this;
  }
  TableWriter& zigzag(std::initializer_list<std::int64_t> numbers) {
    for (const std::int64_t each : numbers) plain(each >= 0 ? 2 * each : -2 * each - 1);
    return *this;
  }
  Cursor cursor() const { return Cursor(bytes); }
};

std::vector<std::array<std::int64_t, 4>> places_in(const FrameRecord& record) {
  std::vector<std::array<std::int64_t, 4>> places;
  places.reserve(record.frames.size());
  for (const RecordedFrame& each : record.frames)
    places.push_back({each.class_or_method, each.name, each.line, each.bci});
  return places;
}

using Places = std::vector<std::array<std::int64_t, 4>>;

TEST(ImageFrameRecord, Release23FollowsASharedFrameToItsSuccessor) {
  TableWriter table;
  table.zigzag({7, 8, -(30 + 3), 1});                     // at 0, and the last of its record
  table.zigzag({5, -(6 + 1), 20 + 3, 2, 0});              // at 4, and followed by that
  table.zigzag({300, 9000, 10 + 3, 3}).zigzag({-4 - 2});  // at 9
  EXPECT_EQ(places_in(decode_frame_record(table.cursor(), 9, FrameFormat::names_and_id)),
            (Places{{300, 9000, 10, -1}, {5, 6, 20, -1}, {7, 8, 30, -1}}));
}

TEST(ImageFrameRecord, OlderReleasesHaveValuesToo) {
  const auto values = [](TableWriter& table) -> TableWriter& {
    // One lock, one local, no operand and no target; an int constant; no virtual object.
    return table.plain(1)
        .plain(1)
        .plain(0)
        .zigzag({0})
        .plain(1)
        .raw({4 | 4 << 3})
        .zigzag({-9})
        .plain(0);
  };
  TableWriter of_22;
  values(of_22.zigzag({-1, 12 << 2 | 2})).zigzag({3, 4, 55}).plain(1);
  of_22.zigzag({-2, 5, 6, 66}).plain(2).zigzag({-1});
  TableWriter of_21;
  values(of_21.zigzag({-1}).plain((12 + 4) << 2)).zigzag({3, 4, 55}).plain(1).plain(3);

  const FrameRecord older = decode_frame_record(of_22.cursor(), 0, FrameFormat::names);
  const FrameRecord newer = decode_frame_record(of_21.cursor(), 0, FrameFormat::names_bci_and_id);
  EXPECT_EQ(places_in(older), (Places{{3, 4, 55, 12}, {5, 6, 66, -1}}));
  EXPECT_EQ(places_in(newer), (Places{{3, 4, 55, 12}}));
  for (const FrameRecord* each : {&older, &newer}) {
    EXPECT_EQ(each->frames.at(0).locks, 1U);
    EXPECT_EQ(each->frames.at(0).values.at(0).data, -9);
  }
}

TEST(ImageFrameRecord, AFrameThatSucceedsItselfIsRefused) {
  TableWriter table;
  table.zigzag({1, 20, -1, 0});
  EXPECT_THROW(decode_frame_record(table.cursor(), 0, FrameFormat::method_table), CorruptData);
}

TEST(ImageCodeEntries, LazyDeoptimizationAddsAByte) {
  const std::vector<std::uint8_t> index(4);
  for (const bool is_lazy : {false, true}) {
    TableWriter entries;
    entries.raw({1, 10, 32 | 1}).raw({1 << 6, 20, 7, 0, 0, 0});
    if (is_lazy) entries.raw({1});
    entries.raw({2 << 6 | 2 << 4, 0, 5, 0, 9, 0, 0, 0});
    const CodeEntry last = CodeEntries(Cursor(index), entries.cursor()).at(40);
    EXPECT_EQ(std::tuple(last.offset, last.frame_bytes, last.stack_map, last.frame_record),
              std::tuple(30U, 32U, 5U, 9U));
  }
}

TEST(ImageStackMap, HasSavedRegistersAndSkipsDerivedPointers) {
  TableWriter map;
  map.zigzag({-16, 1, 24, -2, -(8 + 1), 2, 77, 78, 0, 0});
  std::vector<std::pair<std::int64_t, bool>> slots;
  for (const StackSlot& each : decode_stack_map(map.cursor()))
    slots.emplace_back(each.offset, each.is_relative);
  EXPECT_EQ(slots, (decltype(slots){{-16, false}, {16, true}, {24, true}, {40, false}}));
}

TEST(ImageLayoutRule, OnlyTheNewerFillsTheGapsOfASuperclass) {
  const auto offsets = [](LayoutRule rule) {
    InstanceLayout layout(rule, 12);
    Declaration above{{.kind = JavaKind::reference}};
    Declaration own{
        {.kind = JavaKind::boolean}, {.kind = JavaKind::int32}, {.kind = JavaKind::int64}};
    layout.place(above);
    layout.place(own);
    return std::array{above[0].offset, own[0].offset, own[1].offset, own[2].offset};
  };
  EXPECT_THAT(offsets(LayoutRule::fills_gaps), testing::ElementsAre(16, 32, 12, 24));
  EXPECT_THAT(offsets(LayoutRule::appends), testing::ElementsAre(16, 36, 32, 24));
}

}  // namespace
}  // namespace vmcore::native_image
