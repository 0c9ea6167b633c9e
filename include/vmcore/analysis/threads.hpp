#pragma once

#include "vmcore/analysis/hangs/deadlocks.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore {

struct ThreadDumpOptions {
  bool with_values = false;
  bool with_native_frames = false;  ///< the crashed thread has them in any case
  bool with_virtual_threads = false;
  bool grouped = false;
};

/// The indices of threads whose states, stacks and awaited locks are the same.
using ThreadGroup = std::vector<std::size_t>;

struct ThreadDump {
  VmInfo vm;
  ThreadDumpOptions options;
  /// Java's platform threads, then the other threads of the process, then virtual threads.
  std::vector<JavaThread> threads;
  std::vector<Deadlock> deadlocks;
  std::vector<ThreadGroup> groups;  ///< empty unless asked for
};

ThreadDump dump_threads(const Runtime& runtime, const ThreadDumpOptions& options, unsigned jobs,
                        Findings& findings);

/// The largest group first. A crashed thread is alone in its group.
std::vector<ThreadGroup> group_threads(std::span<const JavaThread> threads);

}  // namespace vmcore
