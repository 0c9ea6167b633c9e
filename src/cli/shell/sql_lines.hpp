#pragma once

#include <string>
#include <vector>

namespace vmcore::cli {

/// Where SQL starts in a line of the shell that has it without quotes around it; else npos.
std::size_t start_of_sql(std::string_view line);

/// As split_line(), but such SQL is one word, which keeps its own quotes.
std::vector<std::string> words_of_line(const std::string& line);

}  // namespace vmcore::cli
