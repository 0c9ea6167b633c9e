#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vmcore/base/datum.hpp"
#include "vmcore/base/finding.hpp"

namespace vmcore {

struct CommandLine {
  std::vector<std::string> jvm_args;
  std::string java_command;  ///< the main class or jar, with its arguments
};

/// A flag, property or counter.
struct Setting {
  std::string name;
  Datum value;
  std::string origin;  ///< for a flag that is not at its default, what set it
};

/// How the VM was started.
class Launch {
 public:
  virtual ~Launch() = default;

  virtual CommandLine command_line() const = 0;
  /// What System.getProperties() holds, sorted by name.
  virtual std::vector<Setting> properties(Findings& findings) const = 0;
};

/// The VM's tables of flags and performance counters.
class FlagReader {
 public:
  virtual ~FlagReader() = default;

  virtual std::vector<Setting> flags() const = 0;
  virtual std::vector<Setting> counters() const = 0;
};

}  // namespace vmcore
