#include "cli/output_option.hpp"
#include "vmcore/formats/hpsg.hpp"
#include "vmcore/report/export.hpp"

namespace vmcore::cli {
namespace {

void run_segments(Invocation& call) {
  constexpr std::uint64_t kMapCells = 1024;
  if (!call.has("hpsg")) return call.answer(heap_segments(call.graph(), kMapCells));

  const std::string path = checked_output(call, call.option("hpsg"));
  const HeapGraph& graph = call.graph();
  HpsgWriter hpsg(path);
  const HeapSegments segments = heap_segments(
      graph, kMapCells, [&](std::span<const HeapElement> elements) { hpsg.add(elements); });
  hpsg.commit();
  call.answer_with(
      [&](report::TextWriter& text) {
        write_text(text, segments);
        text.blank();
        text.line("Wrote {}", name_of_output(path));
      },
      [&](report::JsonWriter& json) {
        write_json(json, segments);
        json.member("file", path);
      });
}

}  // namespace

Command segments_command() {
  return {.name = "segments",
          .topic = Topic::leaks,
          .arguments = "CORE",
          .summary = "the heap by reachability and kind, with a fragmentation map",
          .details =
              "Accounts for every byte of the heap: free, or in an object that is reachable "
              "through hard, soft, weak or phantom references, awaits its finalizer, or is garbage "
              "(sweep).",
          .example = "core.1234 --hpsg heap.hpsg",
          .options = {{"hpsg", "FILE", "also write the HPSG chunks that Android's ddmlib reads"}},
          .run = run_segments,
          .needs = {Part::heap, Part::links}};
}

}  // namespace vmcore::cli
