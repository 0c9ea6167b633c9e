#pragma once

#include "vmcore/analysis/summary.hpp"

namespace vmcore {

enum class DiagnosisKind {
  heap_corruption,
  compiler_crash,
  malloc_corruption,
  jni_misuse,
  mapped_file,
  library_replaced,
  library_unloaded,
  uncaught_exception,
  exit_race,
  signal_handler,
  agent_failure,
  heap_full,
  metaspace_full,
  code_cache_full,
  native_memory,
  mapping_limit,
  thread_limit,
  deadlock,
  dead_owner,
  pool_starvation,
  contention,
  safepoint
};

std::string_view name_of(DiagnosisKind kind);

/// Something that is wrong with the process, with the culprit and the evidence.
struct Diagnosis {
  DiagnosisKind kind = DiagnosisKind::heap_corruption;
  std::string message;
  std::vector<std::string> threads;   ///< the names of those that suffer
  std::optional<std::string> holder;  ///< the name of the thread to blame

  std::string title;         ///< a few words for a headline; empty if the ending says it all
  std::string cause;         ///< for a signature, so free of names and numbers
  std::string_view command;  ///< what to run next, such as "threads --group"
  /// Threads and what they await, in turns. Each waits for, or is held by, the next.
  std::vector<std::string> waits;
  bool is_cycle = false;  ///< the last of `waits` is held by the first
  /// For a crash: where the thread happened to be is no part of the cause.
  bool is_site_a_bystander = false;

  bool explains_crash() const {
    return kind >= DiagnosisKind::compiler_crash && kind <= DiagnosisKind::agent_failure;
  }
  bool is_hang() const { return kind >= DiagnosisKind::deadlock; }
};

/// Most important first. Empty for a healthy VM. They are as masked as `summary` is.
std::vector<Diagnosis> diagnose(const Summary& summary);

/// The same from what a process without a readable VM shows.
std::vector<Diagnosis> diagnose(const CrashScene& scene);

/// The diagnosis of the safepoint that the VM ended itself for; null for any other ending.
const Diagnosis* find_safepoint_timeout(const CrashScene& scene,
                                        std::span<const Diagnosis> diagnoses);

/// "the header of the object at 0x... is overwritten by an overrun of ...". It quotes no data.
std::string describe_damage(const Defect& defect);

/// "C2, tier 4, compile id 15".
std::string describe_compilation(const CompileTask& task);

/// Names damage by classes and fields alone, whichever collector or function tripped over it.
std::string name_damage(const Defect& defect);

}  // namespace vmcore
