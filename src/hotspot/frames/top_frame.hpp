#pragma once

#include "hotspot/frames/stack_walker.hpp"

namespace vmcore::hotspot {

/// Walks the stack of a thread that was stopped in Java code, where the VM keeps no record of its
/// newest frame. That frame is guessed from `registers` and marked approximate. If no guess leads
/// to the outermost entry frame, this leaves the longest walk in `frames` and throws CorruptData.
void walk_running_thread(StackWalker& walker, const ThreadRecord& thread,
                         const Registers& registers, PhysicalFrames& frames);

/// Marks the newest frame that has a method.
void mark_newest_approximate(PhysicalFrames& frames);

}  // namespace vmcore::hotspot
