#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// What cannot be read stays empty, with a finding in the VM's.
VmInfo read_vm_info(const Vm& vm);

CommandLine read_command_line(const Vm& vm);

/// The VM's own list, sorted by name. It lacks what Java code has set since the start.
std::vector<Setting> read_properties(const Vm& vm, Findings& findings);

}  // namespace vmcore::openj9
