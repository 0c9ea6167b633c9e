#include <algorithm>

#include "cli/heap_dump.hpp"
#include "cli/jhsdb.hpp"
#include "cli/output_option.hpp"
#include "vmcore/formats/output_file.hpp"
#include "vmcore/report/export.hpp"
#include "vmcore/report/heap.hpp"
#include "vmcore/report/info.hpp"

namespace vmcore::cli {
namespace {

using report::JsonWriter;
using report::jhsdb::Sheet;

void jmap_histogram(Invocation& call) {
  const Histogram result = histogram(call.runtime(), call.jobs(), call.findings());
  answer_as_jhsdb(
      call, [&](Sheet& text) { report::jhsdb::write_histogram(text, result); },
      [&](JsonWriter& json) { write_json(json, result); });
}

void jmap_heap(Invocation& call) {
  const HeapLayout layout = heap_layout(call.runtime());
  Findings counters_are_optional;
  Info info{.flags = call.runtime().flag_reader().flags()};
  counters_are_optional.attempt("the counters",
                                [&] { info.counters = call.runtime().flag_reader().counters(); });
  answer_as_jhsdb(
      call, [&](Sheet& text) { report::jhsdb::write_heap(text, layout, info); },
      [&](JsonWriter& json) { write_json(json, layout); });
}

void jmap_loaders(Invocation& call) {
  const HeapGraph* graph = nullptr;
  call.findings().attempt("which loaders are alive", [&] { graph = &call.graph(); });
  const std::vector<LoaderStatistics> loaders =
      loader_statistics(call.runtime(), graph, call.findings());
  answer_as_jhsdb(
      call, [&](Sheet& text) { report::jhsdb::write_loaders(text, loaders); },
      [&](JsonWriter& json) {
        json.objects("loaders", loaders, [&](const LoaderStatistics& each) {
          json.reference("address", each.address);
          write_class_name(json, "class", each.java_class);
          json.reference("parent", each.parent);
          json.member("classes", each.classes);
          json.member("bytes", each.metadata_bytes);
          json.member("alive", each.is_alive);
        });
      });
}

void jmap_finalizers(Invocation& call) {
  const PendingFinalizers pending = pending_finalizers(call.runtime(), call.findings());
  answer_as_jhsdb(
      call, [&](Sheet& text) { report::jhsdb::write_finalizers(text, pending); },
      [&](JsonWriter& json) {
        json.member("pending", pending.count);
        json.objects("classes", pending.classes, [&](const auto& row) {
          json.member("name", row.first->name);
          json.member("instances", row.second);
        });
      });
}

void jmap_mappings(Invocation& call) {
  const Process& process = call.dump().process();
  answer_as_jhsdb(
      call, [&](Sheet& text) { report::jhsdb::write_mappings(text, process); },
      [&](JsonWriter& json) { write_modules(json, process); });
}

void jmap_binary_heap(Invocation& call) {
  constexpr std::uint64_t kBestCompression = 9;
  if (call.has("gz") && count_argument(call.option("gz"), "--gz") > kBestCompression)
    throw UsageError(FindingKind::bad_number, "--gz takes a level from 1 to 9");
  const std::string path =
      checked_output(call, call.has("dumpfile") ? call.option("dumpfile") : "heap.bin");
  const HprofFile file = dump_heap(call, path, {.gzip = call.has("gz")});
  answer_as_jhsdb(
      call, [&](Sheet& text) { text.line("heap written to {}", name_of_output(path)); },
      [&](JsonWriter& json) { report::write_json(json, file); });
}

struct JmapMode {
  std::string_view option;
  void (*run)(Invocation&);
};

constexpr std::array kJmapModes{JmapMode{"histo", jmap_histogram}, JmapMode{"heap", jmap_heap},
                                JmapMode{"clstats", jmap_loaders},
                                JmapMode{"finalizerinfo", jmap_finalizers},
                                JmapMode{"binaryheap", jmap_binary_heap}};

void run_jmap(Invocation& call) {
  const auto is_chosen = [&](const JmapMode& mode) { return call.has(mode.option); };
  if (std::ranges::count_if(kJmapModes, is_chosen) > 1) {
    throw UsageError(
        FindingKind::bad_option,
        "give only one of --histo, --heap, --clstats, --finalizerinfo and --binaryheap");
  }
  if (!call.has("binaryheap") && (call.has("dumpfile") || call.has("gz")))
    throw UsageError(FindingKind::bad_option, "--dumpfile and --gz go only with --binaryheap");
  const auto* mode = std::ranges::find_if(kJmapModes, is_chosen);
  (mode != kJmapModes.end() ? mode->run : jmap_mappings)(call);
}

}  // namespace

Command jmap_command() {
  return {
      .name = "jmap",
      .topic = Topic::jhsdb,
      .arguments = "CORE",
      .summary = "the heap, as `jhsdb jmap` prints or dumps it",
      .details =
          "Answers one of jhsdb's questions about the heap, in its layout. Without an option it "
          "lists the native libraries.",
      .example = "--histo --core core.1234 --exe /usr/bin/java",
      .options = with_jhsdb_options(
          {{"histo", "", "objects and bytes by class"},
           {"heap", "", "the collector's configuration and spaces"},
           {"clstats", "", "classes and their bytes by loader, and whether it is alive"},
           {"finalizerinfo", "", "the objects that wait for finalization"},
           {"binaryheap", "", "write an HPROF heap dump"},
           {"dumpfile", "FILE", "where to write it; the default is heap.bin"},
           {"gz", "N", "compress it; N is from 1 to 9"}}),
      .run = run_jmap,
      .needs = {Part::flags, Part::heap}};
}

}  // namespace vmcore::cli
