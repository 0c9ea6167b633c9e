#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace vmcore::cli {

/// What the user asked for.
struct Request {
  const Command* command = nullptr;  ///< null if only help or the version is wanted
  std::vector<std::string> arguments;
  std::map<std::string, std::string, std::less<>> options;  ///< a switch has an empty value
};

/// Throws UsageError, with the nearest name where one is unknown.
Request parse_command_line(const std::vector<std::string>& words);

/// The first word that names a command, for errors in a line that cannot be parsed.
const Command* guess_command(const std::vector<std::string>& words);

}  // namespace vmcore::cli
