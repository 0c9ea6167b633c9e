#include <gtest/gtest.h>

#include <cmath>

#include "vmcore/base/text.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {
namespace {

TEST(JsonWriter, FollowsTheConventions) {
  Output output;
  JsonWriter json(output);
  json.array([&] {
    json.value(Address(0xab));
    json.value(~0ULL);
    json.value(0.1F);
    json.value(2.0);
    json.value(std::nan(""));
    json.value(std::string("\xff\"\n\0", 4));
    json.value(std::optional<int>());
  });
  EXPECT_EQ(output.text(),
            "[\"0xab\",18446744073709551615,0.1,2.0,\"NaN\",\"\xef\xbf\xbd\\\"\\n\\u0000\",null]");
}

TEST(TextWriter, EscapesAnyByteAtAnyPlace) {
  for (std::size_t size = 1; size < 20; ++size) {
    for (std::size_t place = 0; place < size; ++place) {
      for (int byte = 0; byte < 256; ++byte) {
        std::string line(size, place % 2 == 0 ? ' ' : '~');
        line[place] = static_cast<char>(byte);
        Output output;
        TextWriter(output).write_line(line);
        ASSERT_EQ(output.text(), escape_for_terminal(line) + '\n');
      }
    }
  }
}

TEST(Table, AlignsEscapedCharacters) {
  Output output;
  TextWriter text(output);
  Table table("<>");
  table.row({"\xce\xa9\n", "1"});
  table.row({"a", "100"});
  table.write(text);
  EXPECT_EQ(output.text(), "\xce\xa9\\n    1\na    100\n");
}

}  // namespace
}  // namespace vmcore::report
