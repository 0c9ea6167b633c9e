#include "cli/heap_dump.hpp"
#include "cli/output_option.hpp"
#include "vmcore/report/export.hpp"

namespace vmcore::cli {
namespace {

void run_hprof(Invocation& call) {
  const std::filesystem::path path = required_output(call, "heap.hprof");
  call.answer(dump_heap(call, path,
                        {.live = call.has("live"),
                         .gzip = call.has("gzip") || path.extension() == ".gz",
                         .redact = call.has("redact")}));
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
      .options = {{"output,o", "FILE", "the file to write, or - for standard output"},
                  {"live", "", "leave out garbage"},
                  {"gzip", "", "compress it; the default for a name that ends in .gz"},
                  {"redact", "", "zero all primitive data, and keep the structure"}},
      .run = run_hprof,
      .needs = {Part::heap, Part::links, Part::threads}};
}

}  // namespace vmcore::cli
