#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <bit>

#include "hotspot/code/debug_info.hpp"
#include "hotspot/code/method_tables.hpp"
#include "vmcore/base/stack_limits.hpp"

namespace vmcore::hotspot {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

/// Writes the VM's streams. Offset zero means "none", so a stream starts with a spare byte.
struct ScopeWriter {
  unsigned bias = 0;
  std::vector<std::uint8_t> bytes{0xff};

  ScopeWriter& put(std::initializer_list<std::uint32_t> numbers) {
    for (std::uint32_t rest : numbers) {
      for (int i = 0; i < 4 && rest + std::uint64_t{bias} >= 192; ++i) {
        rest -= 192 - bias;
        bytes.push_back(192 + rest % 64);
        rest /= 64;
      }
      bytes.push_back(rest + bias);
    }
    return *this;
  }
  DebugInfo reader(bool root_flag = false) const {
    return {Cursor(bytes), {.stream_bias = bias, .virtual_objects_have_root_flag = root_flag}};
  }
};

std::uint32_t zigzag(std::uint64_t half) {
  const auto bits = static_cast<std::uint32_t>(half);
  return bits << 1 ^ (0U - (bits >> 31));
}

TEST(MethodTables, LinesHaveShortAndLongForms) {
  // Line 300 at bci 0, two more at bci 5, and back to 299 at bci 45.
  const std::array<std::uint8_t, 9> table{0xff, 0, 216, 6, 5 << 3 | 2, 0xff, 80, 5, 0};
  const std::vector<LineStart> lines = read_line_table(Cursor(table), 0);
  EXPECT_THAT(lines, ElementsAre(FieldsAre(0, 300), FieldsAre(5, 302), FieldsAre(45, 299)));
  EXPECT_EQ(line_at(lines, 4), 300);
  EXPECT_EQ(line_at(lines, 5), 302);
  EXPECT_EQ(line_at(lines, 900), 299);
  EXPECT_EQ(line_at({}, 0), std::nullopt);
  EXPECT_THROW(read_line_table(Cursor(Bytes(table).first(8)), 0), CorruptData);
}

TEST(MethodTables, LocalVariablesLieBelowEveryOtherTable) {
  // One variable, one method parameter, a generic signature and an annotation pointer.
  const std::array<std::uint16_t, 15> tables{2, 9, 11, 12, 0, 3, 1, 7, 7, 1, 8, 0, 0, 0, 0};
  const Bytes bytes(reinterpret_cast<const std::uint8_t*>(tables.data()), sizeof tables);
  constexpr std::uint32_t kFlags = 4 | 0x10 | 0x20 | 0x80;
  EXPECT_THAT(read_local_variable_table(Cursor(bytes), kFlags),
              ElementsAre(FieldsAre(2, 9, 11, 12, 0, 3)));
  EXPECT_THROW(read_local_variable_table(Cursor(bytes.subspan(2)), kFlags), CorruptData);
}

TEST(MethodTables, SignatureSplitsIntoParameters) {
  EXPECT_THAT(parameter_descriptors("(I[[JLa/B;[La/C;)V"),
              ElementsAre("I", "[[J", "La/B;", "[La/C;"));
  EXPECT_THAT(parameter_descriptors("(DLa/B"), ElementsAre("D"));
}

TEST(DebugInfo, LongConstantsSurviveEitherBias) {
  EXPECT_TRUE(rc::check([](std::uint64_t bits, bool biased) {
    ScopeWriter writer{biased ? 1U : 0U};
    writer.put({1, 3, zigzag(bits), zigzag(bits >> 32)});
    RC_ASSERT(writer.reader().values(1).at(0).bits == bits);
  }));
}

TEST(DebugInfo, DoubleHasItsBitsReversed) {
  ScopeWriter writer;
  writer.put({1, 4, 0x2002, 0});
  EXPECT_EQ(std::bit_cast<double>(writer.reader().values(1).at(0).bits), 2.5);
}

TEST(DebugInfo, ObjectMayHoldItselfAndBeMerged) {
  // A merge, with a constant selector, of object 7 whose one field is object 7.
  ScopeWriter writer;
  writer.put({1, 9, 8, 1, 0, 2, 0, 1, 5, 7, 1, 2, 3, 1, 6, 7});
  DebugInfo info = writer.reader(true);
  const ScopeObject& merge = info.object(info.values(1).at(0).bits);
  ASSERT_TRUE(merge.is_merge);
  const ScopeObject& object = info.object(merge.candidates.at(0).bits);
  EXPECT_EQ(object.mirror.bits, 3U);
  EXPECT_THAT(object.fields, ElementsAre(FieldsAre(ScopeValue::Kind::object, 7)));
  EXPECT_THROW(info.object(9), CorruptData);
}

TEST(DebugInfo, EndlessScopesAndObjectsAreRefused) {
  EXPECT_THROW(ScopeWriter().put({1, 1, 1, 0, 0, 0}).reader().scopes(1), CorruptData);
  ScopeWriter nested;
  for (std::uint32_t id = 0; id <= StackLimits::kVirtualObjectDepth; ++id)
    nested.put({1, 5, id, 2, 1});
  EXPECT_THROW(nested.put({0}).reader().values(1), CorruptData);
}

TEST(DebugInfo, AnyBytesAreReadOrRefused) {
  EXPECT_TRUE(rc::check([] {
    const auto bytes = *rc::gen::container<std::vector<std::uint8_t>>(
        rc::gen::oneOf(rc::gen::inRange<std::uint8_t>(0, 10), rc::gen::arbitrary<std::uint8_t>()));
    DebugInfo info(Cursor(bytes), {});
    Findings findings;
    findings.attempt("values", [&] { RC_ASSERT(info.values(1).size() < bytes.size()); });
    findings.attempt("monitors", [&] { RC_ASSERT(info.monitors(1).size() < bytes.size()); });
    findings.attempt("lines",
                     [&] { RC_ASSERT(read_line_table(Cursor(bytes), 1).size() < bytes.size()); });
  }));
}

}  // namespace
}  // namespace vmcore::hotspot
