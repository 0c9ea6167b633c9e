#pragma once

#include "report/html/page.hpp"
#include "vmcore/analysis/core_report.hpp"
#include "vmcore/analysis/diagnoses.hpp"

// The sections of a core's page. Their allowances must add up to less than 5 MB.
namespace vmcore::report::html {

void write_diagnosis_cards(Page& page, std::span<const Diagnosis> diagnoses);

void write_crashed_stack(Page& page, const CrashScene& scene);
void write_deadlocks(Page& page, const Attempted<ThreadDump>& threads);
void write_thread_groups(Page& page, const Attempted<ThreadDump>& threads);

void write_suspects(Page& page, const Attempted<Leaks>& leaks);
void write_treemap(Page& page, const Attempted<RetainedGroup>& retained);
void write_histogram(Page& page, const std::optional<Histogram>& histogram);
void write_heap_map(Page& page, const CoreReport& core_report);
void write_native_memory(Page& page, const Attempted<NativeMemory>& attempted);
void write_findings(Page& page, const Attempted<Verification>& verification);

/// The findings of verify that a page shows at most.
inline constexpr std::uint64_t kMostDefects = 100;

}  // namespace vmcore::report::html
