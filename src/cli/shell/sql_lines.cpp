#include "cli/shell/sql_lines.hpp"

#include <algorithm>

#include "cli/shell/prompt.hpp"
#include "query/sql_text.hpp"

namespace vmcore::cli {

std::size_t start_of_sql(std::string_view line) {
  bool is_query = false;
  for (std::size_t at = line.find_first_not_of(" \t"); at < line.size();
       at = line.find_first_not_of(" \t", line.find_first_of(" \t", at))) {
    const query::Token word =
        query::split_sql(line.substr(at, line.find_first_of(" \t", at) - at)).front();
    if (word.is_word({"select", "with", "values", "explain"})) return at;
    is_query |= word.text == "query";
    if (!is_query || word.kind == query::TokenKind::string ||
        word.kind == query::TokenKind::quoted_name)
      break;
  }
  return std::string_view::npos;
}

std::vector<std::string> words_of_line(const std::string& line) {
  const std::size_t start = start_of_sql(line);
  if (start == std::string_view::npos) return split_line(line);
  std::vector<std::string> words = split_line(line.substr(0, start));
  if (words.empty()) words.emplace_back("query");
  std::string_view sql = std::string_view(line).substr(start);
  // To SQL, an option after it looks like a comment.
  const query::Token last = query::split_sql(sql).back();
  const bool has_options =
      last.text.starts_with("--") && last.text.size() > 2 && last.text[2] > ' ';
  if (has_options) sql.remove_suffix(last.text.size());
  words.emplace_back(sql);
  if (has_options) std::ranges::move(split_line(std::string(last.text)), std::back_inserter(words));
  return words;
}

}  // namespace vmcore::cli
