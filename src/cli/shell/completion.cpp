#include "cli/shell/completion.hpp"

#include <set>

#include "cli/command_line.hpp"
#include "cli/options.hpp"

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

}  // namespace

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

}  // namespace vmcore::cli
