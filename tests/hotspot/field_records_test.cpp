#include "hotspot/classes/field_records.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <array>

#include "hotspot/classes/metadata.hpp"

namespace vmcore::hotspot {
namespace {

TEST(FieldRecords, StreamSkipsOptionalNumbers) {
  // One Java field with a generic signature, then one injected field at offset 200.
  const std::array<std::uint8_t, 14> stream{2, 2, 5, 6, 17, 1, 5, 9, 3, 4, 201, 1, 1, 3};
  const std::vector<FieldRecord> fields = read_field_stream(Cursor(stream));
  ASSERT_EQ(fields.size(), 2U);
  EXPECT_EQ(fields[0].name_index, 4U);
  EXPECT_EQ(fields[0].offset, 16U);
  EXPECT_EQ(fields[1].offset, 200U);
  EXPECT_TRUE(fields[1].injected);
  EXPECT_THROW(read_field_stream(Cursor(Bytes(stream).first(13))), CorruptData);
}

TEST(FieldRecords, ArrayEndsBeforeItsGenericSignatures) {
  const std::array<std::uint16_t, 13> array{0x808, 1, 2, 0, 112 << 2 | 1, 0, 0x400, 3, 4,
                                            0,     1, 1, 99};
  const std::vector<FieldRecord> fields =
      read_field_array(Cursor({reinterpret_cast<const std::uint8_t*>(array.data()), sizeof array}));
  ASSERT_EQ(fields.size(), 2U);
  EXPECT_EQ(fields[0].offset, 112U);
  EXPECT_EQ(fields[1].offset, 16384U);
  EXPECT_TRUE(fields[1].injected);
}

TEST(Unsigned5, ReadsWhatTheVmWrites) {
  EXPECT_TRUE(rc::check([](std::uint32_t number, bool biased) {
    const unsigned bias = biased ? 1 : 0;
    const unsigned low_codes = 192 - bias;
    std::vector<std::uint8_t> bytes;
    std::uint32_t rest = number;
    for (; rest >= low_codes && bytes.size() < 4; rest = (rest - low_codes) >> 6) {
      bytes.push_back(192 + (rest - low_codes) % 64);
    }
    bytes.push_back(rest + bias);
    Cursor cursor(bytes);
    RC_ASSERT(read_unsigned5(cursor, bias) == number);
    RC_ASSERT(cursor.at_end());
  }));
}

}  // namespace
}  // namespace vmcore::hotspot
