#include "cli/help.hpp"
#include "cli/manual/manual.hpp"
#include "cli/options.hpp"

namespace vmcore::cli {
namespace {

std::string as_roff(std::string_view text) {
  std::string roff = "\\&";
  for (const char each : text) {
    if (each == '-' || each == '\\') {
      roff += each == '-' ? "\\-" : "\\e";
    } else {
      roff += each == '\'' ? "\\(aq" : std::string(1, each);
    }
  }
  return roff;
}

std::string options_as_roff(const std::vector<Option>& options) {
  std::string roff;
  for (const Option& option : options) {
    const bool has_letter = option.name.find(',') != std::string_view::npos;
    roff +=
        fmt::format(".TP\n{}\\fB{}\\fR \\fI{}\\fR\n{}\n",
                    has_letter ? fmt::format("\\fB\\-{}\\fR, ", option.name.back()) : "",
                    as_roff("--" + long_name(option)), as_roff(option.value), as_roff(option.help));
  }
  return roff;
}

}  // namespace

std::string man_page() {
  std::string commands;
  for (const Command& command : commands_by_topic()) {
    commands +=
        fmt::format(".SS \"{} {}\"\n{}\n{}.PP\n.EX\nvmcore\\-analyze {} {}\n.EE\n", command.name,
                    as_roff(command.arguments), as_roff(command.details),
                    options_as_roff(command.options), command.name, as_roff(command.example));
  }
  return fmt::format(R"(.TH VMCORE\-ANALYZE 1 "" "vmcore\-analyze {}" "User Commands"
.ad l
.nh
.SH NAME
vmcore\-analyze \- explain a JVM's core dump
.SH SYNOPSIS
.B vmcore\-analyze
.I CORE
.br
.B vmcore\-analyze
.IR "COMMAND CORE " [ ARG "...] [" OPTION ...]
.SH DESCRIPTION
{}
With no command it runs
.BR summary .
Results go to standard output, and warnings and progress to standard error.
.SH OPTIONS
{}.SH COMMANDS
{}.SH EXIT STATUS
{}
.SH SEE ALSO
.BR jhsdb (1),
.BR gcore (1),
.BR core (5),
and the manual in the folder
.I share/doc/vmcore\-analyze
of the installation.
)",
                     VMCORE_VERSION, as_roff(kPurpose), options_as_roff(common_options()), commands,
                     as_roff(kExitStatuses));
}

}  // namespace vmcore::cli
