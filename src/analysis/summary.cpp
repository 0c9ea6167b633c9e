#include "vmcore/analysis/summary.hpp"

#include <algorithm>

namespace vmcore {
namespace {

std::optional<std::uint64_t> max_heap_bytes(const Runtime& runtime) {
  for (const Setting& flag : runtime.flags()) {
    const auto* bytes = std::get_if<std::uint64_t>(&flag.value);
    if (flag.name == "MaxHeapSize" && bytes != nullptr) return *bytes;
  }
  return std::nullopt;
}

}  // namespace

Summary summarize(const Runtime& runtime, unsigned jobs, Findings& findings) {
  Summary summary{&runtime.process(), runtime.vm(), read_crash_scene(runtime, jobs, findings)};
  findings.attempt("the command line", [&] { summary.command_line = runtime.command_line(); });
  findings.attempt("the flags", [&] { summary.max_heap_bytes = max_heap_bytes(runtime); });
  findings.attempt("the classes", [&] {
    summary.loaded_classes = std::ranges::count_if(runtime.classes(), &JavaClass::loaded);
  });
  findings.attempt("the heap", [&] {
    summary.gc_in_progress = runtime.pause() != Pause::none;
    try {
      summary.histogram = histogram(runtime, jobs, findings);
    } catch (const InputError& refusal) {
      // Nothing is wrong with such a dump, and the rest of the summary stands.
      if (std::string_view(refusal.kind()) != "unsupported_collector") throw;
      findings.add({refusal.kind(), Severity::note, Address(), refusal.what()});
    }
  });
  return summary;
}

}  // namespace vmcore
