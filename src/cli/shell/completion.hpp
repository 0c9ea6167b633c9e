#pragma once

#include "vmcore/dump/dump.hpp"

namespace vmcore::cli {

/// The commands, options or class names that begin with the last word, sorted.
std::vector<std::string> complete_word(const Dump& dump, const std::vector<std::string>& words);

}  // namespace vmcore::cli
