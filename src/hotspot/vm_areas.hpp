#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Which of the VM's own structures outside the heap holds `address`.
std::optional<VmArea> find_vm_area(const Vm& vm, Address address);

}  // namespace vmcore::hotspot
