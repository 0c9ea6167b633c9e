#pragma once

#include "vmcore/analysis/crash/causes.hpp"
#include "vmcore/analysis/crash/fault_context.hpp"
#include "vmcore/analysis/hangs/deadlocks.hpp"
#include "vmcore/analysis/mixed_stacks.hpp"
#include "vmcore/analysis/verify.hpp"
#include "vmcore/model/crash.hpp"
#include "vmcore/model/runtime.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore {

/// How the process ended and what its threads were doing. It takes no walk of the heap.
struct CrashScene {
  std::optional<Crash> crash;
  /// Whether the lack of a crash can be trusted to mean a live process.
  bool is_ending_known = false;
  /// The Java threads, and the crashed thread in any case. Only that one has native frames.
  std::vector<JavaThread> threads;
  std::vector<Deadlock> deadlocks;
  /// What ran, in a process whose Java frames cannot be read; otherwise empty.
  std::string program;
  /// The damage to the heap that the process crashed on, or that a pause had met. Set by
  /// blame_heap().
  std::optional<Defect> damage;
  std::optional<Defect> malloc_damage;  ///< the same for a crash in the C library
  CrashCauses causes;
  FaultContext context;  ///< only in a summary that is to be shown

  /// Null for a kill or a snapshot.
  const JavaThread* crashed_thread() const;
};

/// A part that cannot be read is left out, with a finding.
CrashScene read_crash_scene(const Runtime& runtime, unsigned jobs, Findings& findings);

/// If the crash is one that a corrupt heap can cause, as in the collector or in Java code, or the
/// process was stopped in a pause, verifies the heap and returns the verdict.
std::optional<Verdict> blame_heap(CrashScene& scene, const Runtime& runtime, unsigned jobs);

/// The scene from the core's notes and native stacks alone. It lists only the threads of `scope`.
CrashScene read_native_scene(const Process& process, NativeFramesFor scope, Findings& findings);

/// The innermost frame of the application's own Java code, or else of any Java code with a name
/// that lasts beyond this run. Null if the thread ran no Java code, or a signal interrupted it.
const Frame* java_site(const JavaThread& thread);

/// The innermost native frame, before any Java frame, that is neither plumbing nor the VM's.
const Frame* library_site(const JavaThread& thread);

/// "libc" or "JNA", for example, if the frame is of a language's runtime or of a bridge between
/// Java and C, and so rarely where a mistake is. Empty for any other.
std::string_view plumbing_of(const Frame& frame);

/// The registers of a thread that raises a signal itself say nothing about why.
bool has_telling_registers(const CrashScene& scene);

/// Whether it is a fault in the C library, or an abort of which that has said why.
bool is_in_c_library(const Process& process, const Crash& crash);

/// Whether the crash is a fault at the very end of the thread's stack.
bool is_stack_overflow(const Crash& crash, const JavaThread& thread);

}  // namespace vmcore
