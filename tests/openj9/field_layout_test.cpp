#include "openj9/classes/field_layout.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

namespace vmcore::openj9 {
namespace {

TEST(J9FieldLayout, ASingleTakesTheGapBeforeAReference) {
  using enum FieldSize;
  const InstanceLayout layout = lay_out_instance(
      {.header_bytes = 4, .reference_bytes = 4, .declared = {reference, wide, single, single}});
  EXPECT_THAT(layout.offsets, testing::ElementsAre(12, 4, 0, 16));
  EXPECT_EQ(layout.bytes, 20);
}

TEST(J9FieldLayout, AFullReferenceFitsNoGap) {
  const InstanceLayout layout = lay_out_instance({.header_bytes = 8,
                                                  .reference_bytes = 8,
                                                  .inherited_bytes = 8,
                                                  .inherited_gap = 4,
                                                  .declared = {FieldSize::reference}});
  EXPECT_THAT(layout.offsets, testing::ElementsAre(8));
  EXPECT_EQ(layout.bytes, 16);
}

RC_GTEST_PROP(J9FieldLayout, FieldsAreAlignedAndApart, (bool is_compressed, bool is_contended)) {
  const auto sizes = rc::gen::container<std::vector<FieldSize>>(
      rc::gen::element(FieldSize::wide, FieldSize::reference, FieldSize::single));
  const std::uint64_t word = is_compressed ? 4 : 8;
  const LayoutRequest request{.header_bytes = word,
                              .reference_bytes = word,
                              .declared = *sizes,
                              .hidden = *sizes,
                              .cache_line = is_contended ? 64U : 0U};
  const InstanceLayout layout = lay_out_instance(request);
  std::set<std::uint64_t> used;
  for (std::size_t i = 0; i < request.declared.size(); ++i) {
    const std::uint64_t bytes =
        std::array<std::uint64_t, 3>{8, word, 4}.at(static_cast<std::size_t>(request.declared[i]));
    RC_ASSERT((word + layout.offsets[i]) % bytes == 0U);
    RC_ASSERT(layout.offsets[i] + bytes <= layout.bytes);
    for (std::uint64_t at = 0; at < bytes; at += 4)
      RC_ASSERT(used.insert(layout.offsets[i] + at).second);
  }
}

}  // namespace
}  // namespace vmcore::openj9
