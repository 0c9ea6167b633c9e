#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// Every class in the VM's class segments. Damage goes to the VM's findings.
std::unique_ptr<ClassTable> read_class_segments(const Vm& vm);

std::vector<const JavaClass*> read_interfaces(const Vm& vm, const JavaClass& java_class);

}  // namespace vmcore::openj9
