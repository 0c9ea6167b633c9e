#pragma once

#include "hotspot/stack/stack_walker.hpp"

namespace vmcore::hotspot {

/// Where a stub's frame holds a register of its caller, by the stub's oop map; null if it does not.
Address find_saved_register(const StackWalker& walker, const PhysicalFrame& stub,
                            std::uint32_t vm_register);

}  // namespace vmcore::hotspot
