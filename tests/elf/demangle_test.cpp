#include "elf/demangle.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace vmcore::elf {
namespace {

TEST(Demangle, ReadsTemplatesAndPacks) {
  EXPECT_EQ(demangle("main"), "main");
  EXPECT_EQ(demangle("_ZN2os5abortEb"), "os::abort(bool)");
  EXPECT_EQ(demangle("_ZN4Shop3addIJiNS_5OrderEEEEvDpOT_"),
            "void Shop::add<int, Shop::Order>(int&&, Shop::Order&&)");
}

TEST(Demangle, LeavesANameThatDoublesAtEveryStep) {
  std::string name = "_Z1f1P1x";
  for (const char part : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    name += fmt::format("S_IS{0}_S{0}_E", part);
  EXPECT_EQ(demangle(name), name);
}

}  // namespace
}  // namespace vmcore::elf
