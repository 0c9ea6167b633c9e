#pragma once

#include "openj9/vm.hpp"
#include "vmcore/model/root.hpp"

namespace vmcore::openj9 {

/// Of a stack, each word that is an object's address is a root, unless it is a local that is dead.
void add_thread_roots(const Vm& vm, std::vector<Root>& roots, Findings& findings);

/// Visits each word of `range` that may be an object's address, and the object.
void for_each_stack_reference(const Vm& vm, AddressRange range,
                              const std::function<void(Address slot, Address object)>& visit);

}  // namespace vmcore::openj9
