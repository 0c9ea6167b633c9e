#pragma once

#include <algorithm>

#include "analysis/crash/native_calls.hpp"
#include "vmcore/model/runtime.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore {

/// Of one of `java_threads`, of one of the VM's own, or of any other.
inline std::string name_of_thread(const Runtime& runtime, std::span<const JavaThread> java_threads,
                                  const OsThread& thread) {
  const auto java = std::ranges::find(java_threads, &thread, &JavaThread::os_thread);
  if (java != java_threads.end()) return java->name;
  const bool has_names = runtime.has(Part::native_names);
  return name_native_thread(runtime.process(), thread,
                            has_names ? runtime.native_names().vm_thread_name(thread) : "");
}

}  // namespace vmcore
