#pragma once

#include "vmcore/memory/process.hpp"

namespace vmcore::elf {

/// The NAME=value texts that the process was started with. Throws CorruptData if the core lacks
/// the top of the first thread's stack, where the kernel put them.
std::vector<std::string> read_environment(const Process& process);
/// Its whole command line, from the same place.
std::vector<std::string> read_arguments(const Process& process);

}  // namespace vmcore::elf
