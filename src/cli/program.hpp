#pragma once

#include <string>
#include <vector>

namespace vmcore::cli {

/// Runs one command line, without the program's name, and returns the exit status.
int run_program(const std::vector<std::string>& words);

}  // namespace vmcore::cli
