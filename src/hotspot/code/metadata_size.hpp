#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// The bytes of a class's Klass, its constant pool and its methods. Not for an array.
std::uint64_t read_metadata_bytes(const Vm& vm, const JavaClass& java_class);

}  // namespace vmcore::hotspot
