#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/model/class_file.hpp"

namespace vmcore::hotspot {

/// A ConstantPool as it was before the VM resolved any of it, with the same indexes.
ConstantPool read_constant_pool(const Vm& vm, const Capability& fields, const StructPtr& pool);

/// The content of the attribute BootstrapMethods; empty if there are none.
std::string read_bootstrap_methods(const Vm& vm, const Capability& fields, const StructPtr& pool);

}  // namespace vmcore::hotspot
