#include "cli/output_option.hpp"
#include "vmcore/report/export.hpp"

namespace vmcore::cli {
namespace {

void run_hprof(Invocation& call) {
  const std::filesystem::path path = required_output(call, "heap.hprof");
  const Runtime& runtime = call.runtime();
  std::error_code gone;
  const auto written = std::filesystem::last_write_time(call.arguments().front(), gone);
  const HprofOptions options{.live = call.has("live"),
                             .gzip = call.has("gzip") || path.extension() == ".gz",
                             .redact = call.has("redact"),
                             .taken_at = gone ? std::chrono::system_clock::now()
                                              : std::chrono::file_clock::to_sys(written),
                             .jobs = call.jobs(),
                             .progress = call.progress()};
  call.answer(write_hprof(
      runtime, [&]() -> const HeapGraph& { return call.graph(); }, path, options, call.findings()));
}

}  // namespace

Command hprof_command() {
  return {
      .name = "hprof",
      .topic = Topic::leaks,
      .arguments = "CORE",
      .summary = "write a heap dump for MAT, VisualVM and other tools",
      .details =
          "Writes an HPROF 1.0.2 file with the objects, classes, roots and thread stacks, as "
          "`jcmd GC.heap_dump -all` does. A damaged heap still gives a valid file, with exit 4.",
      .example = "core.1234 -o heap.hprof",
      .options = {{"output,o", "FILE", "the file to write; it is replaced if it exists"},
                  {"live", "", "leave out garbage"},
                  {"gzip", "", "compress it; the default for a name that ends in .gz"},
                  {"redact", "", "zero all primitive data, and keep the structure"}},
      .run = run_hprof};
}

}  // namespace vmcore::cli
