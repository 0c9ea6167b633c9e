#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/model/class_file.hpp"

namespace vmcore::hotspot {

/// Those of the class itself. `file` must have its pool and version.
std::vector<Attribute> read_class_attributes(const Vm& vm, const Capability& fields,
                                             const StructPtr& klass, ClassFile& file);

/// A number that newer VMs keep in the ConstantPool, and older ones in the InstanceKlass.
std::uint16_t read_moved_number(const Capability& fields, const StructPtr& klass,
                                std::string_view name);

/// An array that the class's Annotations point to; null if there is none.
Address annotations_of(const Capability& fields, const StructPtr& klass, std::string_view key);

}  // namespace vmcore::hotspot
