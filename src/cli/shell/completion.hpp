#pragma once

#include "cli/shell/prompt.hpp"
#include "vmcore/dump/dump.hpp"

namespace vmcore::cli {

/// Of a command, an option or a class, and in SQL of a field or a function.
Completion complete_line(const Dump& dump, const std::string& before, const std::string& after);

}  // namespace vmcore::cli
