#include "analysis/diagnoses/diagnoses.hpp"

#include <array>

namespace vmcore {

std::string_view name_of(DiagnosisKind kind) {
  constexpr std::array kNames{"heap_corruption", "heap_full"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<Diagnosis> diagnose(const Summary& summary) {
  // Most important first.
  constexpr std::array kDiagnoses{diagnose_heap_corruption, diagnose_heap_full};
  std::vector<Diagnosis> found;
  for (const auto diagnose_one : kDiagnoses) diagnose_one(summary, found);
  return found;
}

}  // namespace vmcore
