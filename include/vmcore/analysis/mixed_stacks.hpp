#pragma once

#include "vmcore/model/crash.hpp"
#include "vmcore/model/runtime.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore {

enum class NativeFramesFor { crashed_thread, all_threads };

/// Puts C and C++ frames among the Java frames of `threads`. Those of the chosen threads that are
/// not on the list are appended to it, with no state and no address: the VM's own, the
/// collector's, the launcher's and those of libraries. The crashed thread starts at the fault, and
/// not in the error handler. Virtual threads are left as they are.
void add_native_frames(const Runtime& runtime, const std::optional<Crash>& crash,
                       NativeFramesFor scope, std::vector<JavaThread>& threads, Findings& findings);

/// The same where no VM can be asked: each chosen thread with its native frames alone.
std::vector<JavaThread> native_threads(const Process& process, const std::optional<Crash>& crash,
                                       NativeFramesFor scope, Findings& findings);

bool is_crashed(const JavaThread& thread, const std::optional<Crash>& crash);

}  // namespace vmcore
