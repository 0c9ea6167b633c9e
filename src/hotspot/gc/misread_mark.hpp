#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/model/heap.hpp"

namespace vmcore::hotspot {

/// A young collection takes a mark whose lowest two bits are set for a forwarding pointer, and
/// stores it in every reference to that object. Returns the array whose overrun wrote the mark
/// that became `target`, as long as its bytes are still in the space that was evacuated.
std::optional<StoredObject> find_array_before_misread_mark(const Vm& vm, Address target);

}  // namespace vmcore::hotspot
