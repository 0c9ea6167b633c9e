#include "hotspot/frames/top_frame.hpp"

#include <algorithm>

#include "hotspot/frames/top_frame_search.hpp"

namespace vmcore::hotspot {

void mark_newest_approximate(PhysicalFrames& frames) {
  const auto newest = std::ranges::find_if(
      frames, [](const PhysicalFrame& frame) { return frame.method != nullptr; });
  if (newest != frames.end()) newest->approximate = true;
}

void walk_running_thread(StackWalker& walker, const ThreadRecord& thread,
                         const Registers& registers, PhysicalFrames& frames) {
  const auto search = walker.layout().search_top_frame(walker, thread, registers);
  const bool found = search->run();
  frames = search->take_frames();
  // Some intrinsics move sp for a moment, so this means damage only in a thread that faulted.
  const bool faulted =
      thread.os_thread != nullptr && thread.os_thread->registers.sp != registers.sp;
  if (faulted && search->passed_own_frame()) {
    throw CorruptData(
        registers.sp,
        fmt::format(
            "its newest frame, at {}, has lost its return address; callers may be missing below it",
            registers.sp));
  }
  if (found) return;
  throw CorruptData(registers.sp, fmt::format("it was running at {}, and no frame near {} leads to "
                                              "the start of its stack",
                                              registers.pc, registers.sp));
}

}  // namespace vmcore::hotspot
