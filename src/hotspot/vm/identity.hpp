#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

VmInfo read_vm_info(const Vm& vm);
CommandLine read_command_line(const Vm& vm);

}  // namespace vmcore::hotspot
