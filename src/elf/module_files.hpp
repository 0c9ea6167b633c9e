#pragma once

#include "vmcore/elf/core_file.hpp"

namespace vmcore::elf {

/// Finds each module's file, and fills the process's memory from those proven the same build.
void attach_module_files(Process& process, const FileSearch& search, Findings& findings,
                         const Log& log);

}  // namespace vmcore::elf
