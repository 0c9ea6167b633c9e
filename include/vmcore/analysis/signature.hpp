#pragma once

#include <string>

#include "vmcore/analysis/diagnoses.hpp"

namespace vmcore {

struct CrashSignature {
  /// Equal for cores with one cause. It holds no address, thread name or generated class name.
  std::string signature;
  /// One line for people, about the cause and not about this one core.
  std::string title;
};

/// Every core has one, a snapshot of a healthy process too.
CrashSignature crash_signature(const CrashScene& scene, std::span<const Diagnosis> diagnoses = {});

}  // namespace vmcore
