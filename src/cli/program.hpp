#pragma once

#include <string>
#include <vector>

namespace vmcore::cli {

class Invocation;

/// Runs one command line, without the program's name, and returns the exit status.
int run_program(const std::vector<std::string>& words);

/// Has the interpreter of `script` end as any command does if the core is cut while in use.
void exit_on_lost_file_in_script(bool as_json);

/// Runs a line of the shell, which leaves out the core, and returns the exit status.
int run_in_shell(const std::string& line, Invocation& shell);

}  // namespace vmcore::cli
