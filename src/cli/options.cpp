#include "cli/options.hpp"

#include <algorithm>

namespace vmcore::cli {

std::string long_name(const Option& option) {
  return std::string(option.name.substr(0, option.name.find(',')));
}

std::vector<Option> options_of(const Command* command) {
  std::vector<Option> options = common_options();
  for (const Command& each : all_commands()) {
    if (command != nullptr && command != &each) continue;
    for (const Option& option : each.options) {
      if (std::ranges::find(options, option.name, &Option::name) == options.end())
        options.push_back(option);
    }
  }
  return options;
}

}  // namespace vmcore::cli
