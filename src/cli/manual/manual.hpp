#pragma once

#include <string>

// Both are made from the table of commands, so neither can fall behind it.
namespace vmcore::cli {

std::string man_page();
std::string bash_completion();

}  // namespace vmcore::cli
