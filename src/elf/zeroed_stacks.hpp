#pragma once

#include "vmcore/base/finding.hpp"
#include "vmcore/memory/process.hpp"

namespace vmcore::elf {

/// glibc 2.42 keeps a stack's guard page inside the stack's own mapping. gdb before 18.1 stops
/// reading a mapping at such a page, and leaves zeros for the rest. This marks those zeros as not
/// dumped, and adds a finding that says why.
void disown_zeroed_stacks(Process& process, Findings& findings);

}  // namespace vmcore::elf
