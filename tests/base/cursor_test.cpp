#include "vmcore/base/cursor.hpp"

#include <gtest/gtest.h>

#include <array>

namespace vmcore {
namespace {

constexpr std::array<std::uint8_t, 6> kCursorBytes{1, 2, 'h', 'i', 0, 9};

TEST(Cursor, ReadsInOrder) {
  Cursor cursor(kCursorBytes);
  EXPECT_EQ(cursor.read<std::uint16_t>(), 0x0201);
  EXPECT_EQ(cursor.read_c_string(), "hi");
  EXPECT_EQ(cursor.remaining(), 1U);
}

TEST(Cursor, AnOverrunNamesItsAddressAndConsumesNothing) {
  Cursor cursor = Cursor(kCursorBytes, Address(0x1000)).from(4);
  try {
    cursor.read<std::uint32_t>();
    FAIL();
  } catch (const CorruptData& error) {
    EXPECT_EQ(error.address(), Address(0x1004));
  }
  EXPECT_EQ(cursor.remaining(), 2U);
}

TEST(Cursor, APartCannotReachItsParentsBytes) {
  Cursor cursor(kCursorBytes);
  Cursor part = cursor.split(4);
  EXPECT_THROW(part.read_c_string(), CorruptData);
  EXPECT_THROW(part.skip(~0ULL), CorruptData);
  EXPECT_EQ(cursor.position(), 4U);
}

}  // namespace
}  // namespace vmcore
