#include "vmcore/model/java_class.hpp"

#include <gmock/gmock.h>

#include "vmcore/base/error.hpp"

namespace vmcore {
namespace {

TEST(ClassTable, FindsNamesAsPeopleTypeThem) {
  ClassTable table;
  for (const char* name : {"java.util.Map$Entry", "[[I", "[La.B;", "a.B", "a.B"}) {
    table.add({.address = Address(8 * table.size() + 8), .name = name});
  }
  EXPECT_EQ(table.named("java/util/Map$Entry").at(0)->id, 0U);
  EXPECT_EQ(table.named("java.util.Map.Entry").at(0)->id, 0U);
  EXPECT_EQ(table.named("int[][]").at(0)->id, 1U);
  EXPECT_EQ(table.named("a.B[]").at(0)->id, 2U);
  EXPECT_EQ(table.named("a.B").size(), 2U);
  EXPECT_THAT([&] { table.named("Entry"); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("java.util.Map$Entry?")));
}

TEST(Value, IsNarrowedToItsKind) {
  EXPECT_EQ((Value{JavaKind::int8, 1000}.integer()), -24);
  EXPECT_EQ((Value{JavaKind::char16, 0xffff03a9}.datum()), Datum("\xce\xa9"));
  EXPECT_EQ((Value{JavaKind::float32, 0xbfc00000}.datum()), Datum(-1.5F));
  EXPECT_EQ(type_of_descriptor("[Ljava/lang/String;"), "[Ljava.lang.String;");
  EXPECT_EQ(type_of_descriptor("J"), "long");
}

}  // namespace
}  // namespace vmcore
