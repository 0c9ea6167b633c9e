#pragma once

#include "vmcore/analysis/crash_scene.hpp"
#include "vmcore/elf/native_code.hpp"

namespace vmcore {

/// Fills in `scene.causes`. `runtime` is null for a process whose VM cannot be read.
void find_causes(const Process& process, const Runtime* runtime, CrashScene& scene,
                 Findings& findings);

/// What the search for each cause starts from.
struct CrashedThread {
  const Process& process;
  const elf::NativeCode& code;
  const Crash& crash;
  const JavaThread& thread;
  /// Its frames before the first Java frame or signal frame.
  std::span<const Frame> native_frames;
  /// The C function of the native method that follows those; may be null.
  Address native_method;
};

const Module* find_rewritten_library(const CrashedThread& crashed);
/// `is_skipped` tells memory that the C library's allocator has no part in.
std::optional<UnloadedLibrary> find_unloaded_library(
    const CrashedThread& crashed, const std::function<bool(Address)>& is_skipped);
std::optional<CxxException> find_uncaught_exception(const CrashedThread& crashed);

struct JniFindings {
  std::optional<JniMisuse> misuse;
  std::string fatal_message;  ///< what the library passed to FatalError
};
JniFindings examine_jni_call(const Runtime& runtime, const CrashedThread& crashed,
                             std::span<const JavaThread> threads);

}  // namespace vmcore
