#pragma once

#include "vmcore/analysis/crash_scene.hpp"
#include "vmcore/dump/dump.hpp"

namespace vmcore {

/// What can be said of a process whose VM, if it has one, no back end reads in full.
struct NativeSummary {
  const Process* process = nullptr;
  VmInfo vm;  ///< it has no name if the process held none
  CrashScene scene;
};

/// Nothing unless Dump::unsupported_vm() has a value. A finding says what is left out; it makes the
/// answer incomplete if the process held a VM.
std::optional<NativeSummary> native_summary(const Dump& dump, NativeFramesFor scope,
                                            Findings& findings);

}  // namespace vmcore
