#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// The class, thread stack or code heap that holds `address`.
std::optional<VmArea> find_vm_area(const Vm& vm, Address address);

/// The CodeHeap structures that make up the code cache.
std::vector<StructPtr> code_heaps(const Vm& vm);

}  // namespace vmcore::hotspot
