#include "analysis/diagnoses/diagnoses.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_heap_full(const Summary& summary, std::vector<Diagnosis>& found) {
  if (!summary.histogram || !summary.max_heap_bytes) return;
  const bool is_in_spiral = is_collecting_without_gain(summary);
  if (!is_in_spiral && (!has_run_out_of_heap(summary) || is_request_too_large(summary))) return;
  const std::string evidence = fmt::format(
      is_in_spiral
          ? fmt::runtime(
                "The heap is full: a full collection is running with {} of {} still reachable.")
          : fmt::runtime("The heap ran out with {} of {} in use."),
      human_bytes(summary.histogram->total.bytes), human_bytes(*summary.max_heap_bytes));
  found.push_back({.kind = DiagnosisKind::heap_full,
                   .message = summary.suspect ? fmt::format("{} Suspect: {}.", evidence,
                                                            summary.suspect->description)
                                              : evidence,
                   .title = summary.was_running() ? "the heap is full" : "",
                   .cause = "full heap",
                   .command = "leaks"});
}

}  // namespace vmcore
