#pragma once

#include "cli/command.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::cli {

inline constexpr std::string_view kPurpose = "Explains a JVM's core dump, from the core alone.";
inline constexpr std::string_view kExitStatuses =
    "0 a complete answer, 1 corruption found, 2 wrong usage, 3 no answer, 4 a partial answer.";

std::vector<Command> commands_by_topic();

/// The help of one command, or of the program if `command` is null.
void write_help(report::TextWriter& text, const Command* command);
void write_shell_help(report::TextWriter& text);

}  // namespace vmcore::cli
