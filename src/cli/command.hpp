#pragma once

#include <string_view>
#include <vector>
#include "vmcore/model/runtime.hpp"

namespace vmcore::cli {

class Invocation;

enum ExitStatus : int {
  kComplete = 0,
  kCorrupt = 1,
  kWrongUsage = 2,
  kNoAnswer = 3,
  kPartial = 4,
};

struct Option {
  std::string_view name;   ///< "jobs", or "verbose,v" with a short form
  std::string_view value;  ///< what to call its value; empty for a switch
  std::string_view help;
};

inline constexpr Option kTopOption{"top", "N", "list only the first N, or `all`"};

/// What the user wants to know. The help lists the commands under these, in this order.
enum class Topic { ending, leaks, objects, classes, memory, scripting, jhsdb };

struct Command {
  std::string_view name;
  Topic topic;
  /// The words after the name, such as "CORE ADDR [N]"; "PATH..." takes one or more.
  std::string_view arguments;
  std::string_view summary;
  std::string_view details;
  std::string_view example;  ///< the words after the name
  std::vector<Option> options;
  void (*run)(Invocation&);
  /// What it reads of the VM beside the classes. A back end that lacks any of it is refused.
  std::vector<Part> needs;
  /// Whether its output is meant for a ticket, and so is masked unless --show-secrets is given.
  bool masks_secrets = false;
};

const std::vector<Command>& all_commands();
const std::vector<Option>& common_options();

}  // namespace vmcore::cli
