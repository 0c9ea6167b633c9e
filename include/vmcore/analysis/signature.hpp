#pragma once

#include <string>

#include "vmcore/analysis/crash_scene.hpp"

namespace vmcore {

struct CrashSignature {
  /// Equal for cores with one cause. It holds no address, thread name or generated class name.
  std::string signature;
  /// One line for people, about the cause and not about this one core.
  std::string title;
};

/// All that a signature needs but blame_heap(). The heap is walked only if a process that did not
/// crash has used virtual threads, which may be deadlocked there.
CrashScene read_scene_to_sign(const Runtime& runtime, Findings& findings);

/// Every core has one, a snapshot of a healthy process too.
CrashSignature crash_signature(const CrashScene& scene);

}  // namespace vmcore
