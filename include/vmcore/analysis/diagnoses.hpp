#pragma once

#include "vmcore/analysis/summary.hpp"

namespace vmcore {

enum class DiagnosisKind { heap_corruption, heap_full };

std::string_view name_of(DiagnosisKind kind);

/// Something that is wrong with the process, with the culprit and the evidence.
struct Diagnosis {
  DiagnosisKind kind = DiagnosisKind::heap_corruption;
  std::string message;
  std::vector<std::string> threads;   ///< the names of those that suffer
  std::optional<std::string> holder;  ///< the name of the thread to blame
};

/// Most important first. Empty for a healthy VM.
std::vector<Diagnosis> diagnose(const Summary& summary);

/// "the header of the object at 0x... is overwritten by an overrun of ...". It quotes no data.
std::string describe_damage(const Defect& defect);

/// Names damage by classes and fields alone, whichever collector or function tripped over it.
std::string name_damage(const Defect& defect);

}  // namespace vmcore
