#include "vmcore/base/text.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <utf8.h>

#include <array>

#include "vmcore/base/names.hpp"

namespace vmcore {
namespace {

using namespace std::string_view_literals;

TEST(Text, ModifiedUtf8JoinsSurrogatesAndRestoresNul) {
  EXPECT_EQ(from_modified_utf8("a\xc0\x80\xed\xa0\xbd\xed\xb8\x80"), "a\0\xf0\x9f\x98\x80"sv);
  EXPECT_EQ(from_modified_utf8("\xed\xa0\xbdx"), "\xef\xbf\xbdx");
}

TEST(Text, Latin1AndUtf16) {
  EXPECT_EQ(from_latin1(std::array<std::uint8_t, 2>{'c', 0xe9}), "c\xc3\xa9");
  EXPECT_EQ(from_utf16le(std::array<std::uint8_t, 5>{0xa9, 0x03, 0x00, 0xdc, 1}),
            "\xce\xa9\xef\xbf\xbd");
}

TEST(Text, EscapesWhatSteersATerminal) {
  EXPECT_EQ(escape_for_terminal("a\x1b[2J\n\xc2\x9b\xe2\x80\xae\xce\xa9"),
            "a\\u001b[2J\\n\\u009b\\u202e\xce\xa9");
}

TEST(Text, AnyBytesBecomeValidUtf8) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& bytes) {
    for (const std::string& text :
         {from_utf8(as_text(bytes)), from_modified_utf8(as_text(bytes)), from_latin1(bytes),
          from_utf16le(bytes), shorten(escape_for_terminal(as_text(bytes)), 7)}) {
      RC_ASSERT(utf8::is_valid(text));
    }
  }));
}

TEST(Text, Numbers) {
  EXPECT_EQ(human_bytes(1023), "1023 B");
  EXPECT_EQ(human_bytes(3U << 19), "1.5 MiB");
  EXPECT_EQ(human_bytes(~0ULL), "16.0 EiB");
  EXPECT_EQ(counted(1, "class", "classes"), "1 class");
  EXPECT_EQ(counted(1234567, "object"), "1,234,567 objects");
}

TEST(Names, BracketsInAGlobAreLiteral) {
  EXPECT_TRUE(matches_glob("[L*.S?ring;", "[Ljava.lang.String;"));
  EXPECT_FALSE(matches_glob("[IJ]", "I"));
}

TEST(Names, SuggestsOnlyWhatIsNear) {
  const auto suggestion = [](std::string_view typed) {
    NearestName nearest(typed);
    for (const char* known : {"java.util.HashMap", "java.util.HashSet"}) nearest.consider(known);
    return nearest.suggestion();
  };
  EXPECT_EQ(suggestion("hashset"), "; did you mean java.util.HashSet?");
  EXPECT_EQ(suggestion("java.utl.HashMap"), "; did you mean java.util.HashMap?");
  EXPECT_EQ(suggestion("Thread"), "");
}

TEST(Addresses, AreReadAsToolsPrintThem) {
  for (const char* typed :
       {"0xfe12a0", "FE12A0", "<0x0000000000fe12a0>", "@fe12a0", " 0Xfe12a0,"}) {
    EXPECT_EQ(parse_address(typed), Address(0xfe12a0)) << typed;
  }
  for (const char* typed : {"", "0x", "-1", "0xfg", "0x10000000000000000"}) {
    EXPECT_EQ(parse_address(typed), std::nullopt) << typed;
  }
}

}  // namespace
}  // namespace vmcore
