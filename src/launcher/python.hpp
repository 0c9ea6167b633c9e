#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// The program links no Python. What needs it runs a file of the vmcore package in an interpreter.
namespace vmcore::launcher {

std::filesystem::path program_path();

/// The interpreter and the package's file of that name, as the start of a command line. Throws
/// InputError, saying what to install, if either is missing.
std::vector<std::string> python_command(std::string_view file);
/// Throws InputError unless the package also has its C++ extension.
void require_python_extension();

/// Replaces this process. Throws InputError if it cannot.
[[noreturn]] void become(std::vector<std::string> command);

}  // namespace vmcore::launcher
