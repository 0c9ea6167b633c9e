#include <gtest/gtest.h>

#include "report/jhsdb/spelling.hpp"

namespace vmcore::report::jhsdb {
namespace {

TEST(JhsdbSpelling, DoublesAreAsJavaPrintsThem) {
  EXPECT_EQ(java_double(0), "0.0");
  EXPECT_EQ(java_double(64), "64.0");
  EXPECT_EQ(java_double(1363144.0 / (1 << 20)), "1.2999954223632812");
  EXPECT_EQ(java_double(1.0 / (1 << 20)), "9.5367431640625E-7");
  EXPECT_EQ(java_double(1e7), "1.0E7");
}

TEST(JhsdbSpelling, NamesAreAsSourceCodeHasThem) {
  EXPECT_EQ(external_name("[[I"), "int[][]");
  EXPECT_EQ(external_name("[La.B;"), "a.B[]");
  EXPECT_EQ(external_name("a.B$$Lambda/0x12"), "a.B$$Lambda+0x12");
}

}  // namespace
}  // namespace vmcore::report::jhsdb
