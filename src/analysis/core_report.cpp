#include "vmcore/analysis/core_report.hpp"

namespace vmcore {
namespace {

template <class T, class Work>
void attempt_part(Attempted<T>& part, std::string_view name, Findings& findings, const Work& work) {
  findings.attempt(name, [&] {
    try {
      part.result = work();
    } catch (const Error& failure) {
      part.why_not = failure.what();
      throw;
    }
  });
}

}  // namespace

CoreReport compile_core_report(const Runtime& runtime,
                               const std::function<const HeapGraph&()>& graph, unsigned jobs,
                               Findings& findings) {
  constexpr std::uint64_t kMapCells = 4096;
  Findings of_summary;
  CoreReport core_report{summarize(runtime, jobs, of_summary)};
  for (Finding& finding : of_summary.list()) {
    // They are read below, however many there are.
    if (finding.kind != FindingKind::virtual_threads_not_read) findings.add(std::move(finding));
  }
  attempt_part(core_report.threads, "the threads", findings, [&] {
    return dump_threads(runtime, {.with_virtual_threads = true, .grouped = true}, jobs, findings);
  });
  attempt_part(core_report.verification, "what verify checks", findings,
               [&] { return verify(runtime, {.jobs = jobs}, findings); });
  // One name for the three, so that a graph that cannot be built is one finding.
  constexpr std::string_view kGraph = "the object graph";
  attempt_part(core_report.leaks, kGraph, findings, [&] { return find_leaks(graph(), findings); });
  // With the dominator tree, this need not trace what is strongly reachable.
  attempt_part(core_report.segments, kGraph, findings,
               [&] { return heap_segments(graph(), kMapCells); });
  attempt_part(core_report.retained, kGraph, findings, [&] { return retained_groups(graph()); });
  attempt_part(core_report.native_memory, "native memory", findings, [&] {
    return account_native_memory(runtime.process(), &runtime,
                                 core_report.leaks.result ? &graph() : nullptr, jobs, findings);
  });
  return core_report;
}

}  // namespace vmcore
