#include "cli/shell/completion.hpp"

#include <set>

#include "cli/command_line.hpp"
#include "cli/options.hpp"
#include "cli/shell/sql_lines.hpp"
#include "query/query.hpp"
#include "query/sql_text.hpp"

namespace vmcore::cli {
namespace {

std::vector<std::string_view> names_for(const Command& command, const Dump& dump,
                                        const std::vector<std::string>& words) {
  const auto takes = [&](std::string_view word) {
    return command.arguments.find(word) != std::string_view::npos;
  };
  std::vector<std::string_view> names;
  if (takes("CLASS") || takes(" NAME") || takes("GLOB") || words.end()[-2] == "--class") {
    // The lambdas of a class would keep its own name from being finished.
    const bool with_hidden = words.back().find("$$") != std::string::npos;
    for (const JavaClass& each : dump.runtime().classes()) {
      if (each.loaded && (!each.hidden || with_hidden)) names.emplace_back(each.name);
    }
  } else if (takes("TYPE")) {
    for (const auto& [name, type] : dump.runtime().field_table().types()) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> complete_word(const Dump& dump, const std::vector<std::string>& words) {
  std::set<std::string> found;
  const auto offer = [&](std::string_view choice) {
    if (choice.starts_with(words.back())) found.emplace(choice);
  };
  const Command* command = guess_command({words.front()});
  if (words.size() == 1 || words.front() == "help") {
    for (const Command& each : all_commands()) {
      if (each.name != "shell") offer(each.name);
    }
    for (const char* own : {"help", "quit"}) offer(own);
  } else if (command != nullptr && words.back().starts_with('-')) {
    for (const Option& option : options_of(command)) offer("--" + long_name(option));
  } else if (command != nullptr) {
    for (const std::string_view name : names_for(*command, dump, words)) offer(name);
  }
  return {found.begin(), found.end()};
}

Completion complete_sql(const Dump& dump, std::string_view before, std::string_view after) {
  const query::Token last = query::split_sql(before).back();
  const bool is_quoted = last.kind == query::TokenKind::quoted_name;
  const std::string word = is_quoted || last.kind == query::TokenKind::word ? last.content() : "";
  const std::vector<std::string> names = query::names_to_complete(dump.runtime(), before, after);
  // A column may have its table's alias in front.
  for (const std::string& typed : {word, word.substr(word.rfind('.') + 1)}) {
    std::set<std::string> found;
    for (const std::string& each : names) {
      if (each.starts_with(typed)) found.insert(each);
    }
    if (!found.empty()) return {typed, {found.begin(), found.end()}, is_quoted ? '"' : ' '};
    if (is_quoted) break;
  }
  return {};
}

}  // namespace

Completion complete_line(const Dump& dump, const std::string& before, const std::string& after) {
  if (const std::size_t start = start_of_sql(before); start != std::string_view::npos)
    return complete_sql(dump, std::string_view(before).substr(start), after);
  std::vector<std::string> words = split_line(before);
  if (words.empty() || (before.ends_with(' ') && !before.ends_with("\\ "))) words.emplace_back();
  return {words.back(), complete_word(dump, words)};
}

}  // namespace vmcore::cli
