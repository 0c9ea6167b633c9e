#pragma once

#include "vmcore/memory/process.hpp"

namespace vmcore::native_image {

/// An isolate maps the image heap from the executable a second time, and a core leaves out the
/// pages of that mapping which nobody wrote. This takes them from the first mapping, which a core
/// usually has because it shares a segment with variables, or else from the module's proven file.
AddressSpace with_image_heap(const AddressSpace& memory, const Module& module);

/// Whether a part of that second mapping is not in `memory`.
bool lacks_image_heap(const AddressSpace& memory, const Module& module);

}  // namespace vmcore::native_image
