#pragma once

#include "openj9/vm.hpp"
#include "vmcore/model/root.hpp"

namespace vmcore::openj9 {

/// JNI's global references, the objects that the VM will finalize or enqueue, and its weak tables.
void add_global_roots(const Vm& vm, std::vector<Root>& roots, Findings& findings);

}  // namespace vmcore::openj9
