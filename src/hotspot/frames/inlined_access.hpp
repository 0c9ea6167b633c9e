#pragma once

#include "hotspot/frames/stack_walker.hpp"
#include "vmcore/model/crash.hpp"

namespace vmcore::hotspot {

/// A method, and the call in it that leads on.
struct CallStep {
  const MethodRecord* method = nullptr;
  int bci = 0;
};

/// Compiled code keeps no record of where it is between calls. When it faults by itself, this finds
/// the way from the compiled method to the access to raw memory that the compiler inlined, by the
/// bytecodes. `hint` is the chain of the nearest pc that has a record, outermost first, as is the
/// result. That is empty unless one method stands out.
std::vector<CallStep> find_inlined_access(StackWalker& walker, const MethodRecord& compiled,
                                          std::optional<MemoryAccess> access,
                                          std::span<const CallStep> hint);

}  // namespace vmcore::hotspot
