#pragma once

#include <string>

#include "cli/command.hpp"

namespace vmcore::cli {

/// Without dashes or the short form.
std::string long_name(const Option& option);

/// The common options and those of `command`, or of every command if it is null.
std::vector<Option> options_of(const Command* command);

}  // namespace vmcore::cli
