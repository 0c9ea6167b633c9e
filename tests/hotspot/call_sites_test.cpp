#include "hotspot/code/call_sites.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace vmcore::hotspot {
namespace {

std::vector<std::pair<int, int>> invokes_in(const std::vector<std::uint8_t>& code) {
  std::vector<std::pair<int, int>> found;
  for (const Invoke each : find_invokes(Cursor(code)))
    found.emplace_back(each.bci, each.cache_index);
  return found;
}

TEST(Invokes, AreNotSeenInOperands) {
  // sipush, wide iinc, invokestatic, invokeinterface, return
  EXPECT_THAT(
      invokes_in({17, 184, 184, 196, 132, 184, 184, 184, 184, 184, 2, 1, 185, 7, 0, 1, 0, 177}),
      testing::ElementsAre(testing::Pair(9, 258), testing::Pair(12, 7)));
}

TEST(Invokes, AreFoundAfterSwitches) {
  const std::vector<std::uint8_t> code{
      0,   170, 0, 0, 0, 0, 0, 184, 255, 255, 255, 255, 0, 0, 0, 0,   0, 0, 0, 184, 0,   0, 0, 184,
      228, 0,   0, 0, 0, 0, 0, 184, 0,   0,   0,   1,   0, 0, 0, 184, 0, 0, 0, 184, 182, 3, 0};
  EXPECT_THAT(invokes_in(code), testing::ElementsAre(testing::Pair(44, 3)));
}

TEST(Invokes, ASwitchCannotLeaveItsMethod) {
  EXPECT_THROW(invokes_in({171, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255}), CorruptData);
}

}  // namespace
}  // namespace vmcore::hotspot
