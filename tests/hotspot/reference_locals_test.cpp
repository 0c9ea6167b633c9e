#include "hotspot/code/reference_locals.hpp"

#include <gtest/gtest.h>

namespace vmcore::hotspot {
namespace {

std::optional<LocalSet> references_at(const std::vector<std::uint8_t>& code, std::uint32_t bci,
                                      const LocalSet& parameters = {},
                                      const std::vector<ExceptionHandler>& handlers = {}) {
  return find_reference_locals(Cursor(code), handlers, parameters, bci);
}

TEST(ReferenceLocals, FollowStores) {
  // astore_1, astore 4, lstore_0, return
  const std::vector<std::uint8_t> code{76, 58, 4, 63, 177};
  EXPECT_EQ(references_at(code, 0, 0b1), LocalSet(0b1));
  EXPECT_EQ(references_at(code, 3, 0b1), LocalSet(0b10011));
  EXPECT_EQ(references_at(code, 4, 0b1), LocalSet(0b10000));
}

TEST(ReferenceLocals, LeaveOutWhatOnlySomePathsStore) {
  // 0: ifeq 7, 3: astore_0, 4: goto 0, 7: return
  const std::vector<std::uint8_t> code{153, 0, 7, 75, 167, 255, 252, 177};
  EXPECT_EQ(references_at(code, 4), LocalSet(0b1));
  EXPECT_EQ(references_at(code, 7), LocalSet());
}

TEST(ReferenceLocals, FollowSwitchesAndWideStores) {
  // 0: tableswitch {5: 20, default: 24}, 20: wide istore 1, 24: return
  const std::vector<std::uint8_t> code{170, 0, 0, 0, 0, 0, 0,  24,  0,  0, 0, 5,  0,
                                       0,   0, 5, 0, 0, 0, 20, 196, 54, 0, 1, 177};
  EXPECT_EQ(references_at(code, 20, 0b11), LocalSet(0b11));
  EXPECT_EQ(references_at(code, 24, 0b11), LocalSet(0b01));
}

TEST(ReferenceLocals, ReachHandlersFromAllThatTheyCover) {
  // astore_0, astore_1, nop, return, 4: athrow
  EXPECT_EQ(references_at({75, 76, 0, 177, 191}, 4, {}, {{1, 3, 4, 0}}), LocalSet(0b01));
}

TEST(ReferenceLocals, AreUnknownWithSubroutinesAndBetweenInstructions) {
  EXPECT_EQ(references_at({168, 0, 3, 177}, 0), std::nullopt);
  EXPECT_EQ(references_at({58, 4, 177}, 1), std::nullopt);
}

TEST(ReferenceLocals, RefuseBytecodesThatRunPastTheirEnd) {
  EXPECT_THROW(references_at({167, 255, 0}, 0), CorruptData);
  EXPECT_THROW(references_at({0}, 0), CorruptData);
  EXPECT_THROW(references_at({171, 0, 0, 0, 0, 0, 0, 0, 127, 255, 255, 255}, 0), CorruptData);
}

}  // namespace
}  // namespace vmcore::hotspot
