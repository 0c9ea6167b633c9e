#include "analysis/diagnoses/diagnoses.hpp"

#include <array>

namespace vmcore {

std::string_view name_of(DiagnosisKind kind) {
  constexpr std::array kNames{
      "heap_corruption", "compiler_crash",   "malloc_corruption", "jni_misuse",
      "mapped_file",     "library_replaced", "library_unloaded",  "uncaught_exception",
      "exit_race",       "signal_handler",   "agent_failure",     "heap_full",
      "metaspace_full",  "code_cache_full",  "native_memory",     "mapping_limit",
      "thread_limit",    "deadlock",         "dead_owner",        "pool_starvation",
      "contention",      "safepoint"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<Diagnosis> diagnose(const Summary& summary) {
  // Most important first.
  constexpr std::array kDiagnoses{
      diagnose_heap_corruption, diagnose_agent_failure,      diagnose_lost_library,
      diagnose_mapped_file,     diagnose_signal_handler,     diagnose_malloc_corruption,
      diagnose_exit_race,       diagnose_uncaught_exception, diagnose_jni_misuse,
      diagnose_compiler_crash,  diagnose_mapping_limit,      diagnose_heap_full,
      diagnose_metaspace_full,  diagnose_deadlocks,          diagnose_dead_owners,
      diagnose_pool_starvation, diagnose_safepoint,          diagnose_contention,
      diagnose_native_memory,   diagnose_thread_limit,       diagnose_code_cache_full};
  std::vector<Diagnosis> found;
  for (const auto diagnose_one : kDiagnoses) diagnose_one(summary, found);
  return found;
}

std::vector<Diagnosis> diagnose(const CrashScene& scene) {
  return diagnose(Summary{.scene = scene});
}

}  // namespace vmcore
