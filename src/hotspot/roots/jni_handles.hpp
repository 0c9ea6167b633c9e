#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/model/parts/integrity.hpp"

namespace vmcore::hotspot {

/// Every JNI global, weak global and local reference that is not null.
std::vector<Handle> read_jni_handles(const Vm& vm, Findings& findings);

}  // namespace vmcore::hotspot
