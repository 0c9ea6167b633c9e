#include "cli/command.hpp"

namespace vmcore::cli {

// The build lists the files under commands/.
#define VMCORE_COMMAND(function) Command function();
#include "commands.inc"
#undef VMCORE_COMMAND

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands{
#define VMCORE_COMMAND(function) function(),
#include "commands.inc"
#undef VMCORE_COMMAND
  };
  return commands;
}

const std::vector<Option>& common_options() {
  static const std::vector<Option> options{
      {"json", "", "print one JSON object instead of text"},
      {"jobs,j", "N", "use N threads; the default is one per CPU"},
      {"sysroot", "DIR", "look for the process's files under DIR"},
      {"libjvm", "FILE", "the libjvm.so that the process ran, or its JDK's folder"},
      {"structs", "FILE", "more names and offsets for the VM's fields"},
      {"classpath", "JARS", "a native image's jars, from which field names are inferred"},
      {"no-cache", "", "neither read nor keep the index of a large heap"},
      {"show-secrets", "", "mask nothing in summary, report and triage"},
      {"verbose,v", "", "log each step, with its time"},
      {"quiet,q", "", "print no warnings; the exit status still tells"},
      {"help,h", "", "show this help"},
      {"version", "", "show the version"},
  };
  return options;
}

}  // namespace vmcore::cli
