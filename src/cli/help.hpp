#pragma once

#include "cli/command.hpp"
#include "vmcore/report/text_writer.hpp"

namespace vmcore::cli {

/// The help of one command, or of the program if `command` is null.
void write_help(report::TextWriter& text, const Command* command);

}  // namespace vmcore::cli
