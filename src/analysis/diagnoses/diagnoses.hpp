#pragma once

#include "vmcore/analysis/diagnoses.hpp"

// Each adds what it finds, and only what the core has evidence for.

namespace vmcore {

void diagnose_heap_corruption(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_agent_failure(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_lost_library(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_mapped_file(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_signal_handler(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_exit_race(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_uncaught_exception(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_jni_misuse(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_compiler_crash(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_heap_full(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_metaspace_full(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_code_cache_full(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_malloc_corruption(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_mapping_limit(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_native_memory(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_thread_limit(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_deadlocks(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_dead_owners(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_pool_starvation(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_contention(const Summary& summary, std::vector<Diagnosis>& found);
void diagnose_safepoint(const Summary& summary, std::vector<Diagnosis>& found);

}  // namespace vmcore
