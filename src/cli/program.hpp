#pragma once

#include <string>
#include <vector>

namespace vmcore::cli {

class Invocation;

/// Runs one command line, without the program's name, and returns the exit status.
int run_program(const std::vector<std::string>& words);

/// Runs a line of the shell, which leaves out the core, and returns the exit status.
int run_in_shell(const std::string& line, Invocation& shell);

}  // namespace vmcore::cli
