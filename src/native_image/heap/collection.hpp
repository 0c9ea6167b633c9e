#pragma once

#include "native_image/vm.hpp"

namespace vmcore::native_image {

/// Nothing outside a collection. Damage is left to the readers of the threads and of the heap.
std::optional<GcState> find_collection(const Vm& vm);

}  // namespace vmcore::native_image
