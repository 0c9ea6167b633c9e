#pragma once

#include <vector>

#include "vmcore/model/runtime.hpp"

namespace vmcore {

struct Info {
  const Process* process = nullptr;
  VmInfo vm;
  CommandLine command_line;
  std::vector<Setting> flags;
  std::vector<Setting> properties;
  std::vector<Setting> counters;
  std::vector<Setting> environment;  ///< that the process was started with
  std::vector<Setting> limits;
};

/// How the VM was built and started. A part that cannot be read is empty, with a finding.
Info gather_info(const Runtime& runtime, Findings& findings);

/// The options and the command, joined by spaces.
std::string as_one_line(const CommandLine& line);

}  // namespace vmcore
