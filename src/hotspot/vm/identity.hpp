#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// 8, 11, 17...
int read_java_release(const Vm& vm);
VmInfo read_vm_info(const Vm& vm);

}  // namespace vmcore::hotspot
