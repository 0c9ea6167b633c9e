#include "vmcore/report/summary.hpp"

#include "vmcore/base/text.hpp"
#include "vmcore/report/heap.hpp"
#include "vmcore/report/info.hpp"

namespace vmcore::report {
namespace {

std::string describe_heap(const Summary& summary) {
  std::string line = summary.histogram
                         ? fmt::format("{} in {}", human_bytes(summary.histogram->total.bytes),
                                       counted(summary.histogram->total.instances, "object"))
                         : "not walked";
  if (summary.max_heap_bytes)
    line += fmt::format(", limit {}", human_bytes(*summary.max_heap_bytes));
  return summary.gc_in_progress ? line + ", in the middle of a collection" : line;
}

void write_top_classes(TextWriter& text, const Histogram& histogram, std::uint64_t top) {
  constexpr std::size_t kNameCharacters = 100;
  text.blank();
  Table table(">>><");
  table.row({"share", "bytes", "objects", "class"});
  for (const HistogramRow& row : first_of(histogram.rows, top)) {
    const double share =
        100 * static_cast<double>(row.bytes) / static_cast<double>(histogram.total.bytes);
    table.row({fmt::format("{:.1f}%", share), human_bytes(row.bytes), with_commas(row.instances),
               shorten(row.java_class->name, kNameCharacters)});
  }
  table.write(text);
}

}  // namespace

void write_text(TextWriter& text, const Summary& summary, std::uint64_t top) {
  constexpr std::size_t kCommandCharacters = 100;
  Table facts("<<");
  add_identity_rows(facts, *summary.process, summary.vm);
  facts.row({"Main", shorten(summary.command_line.java_command, kCommandCharacters)});
  if (summary.loaded_classes) facts.row({"Classes", with_commas(*summary.loaded_classes)});
  facts.row({"Heap", describe_heap(summary)});
  facts.write(text);
  if (summary.histogram) write_top_classes(text, *summary.histogram, top);
}

void write_json(JsonWriter& json, const Summary& summary, std::uint64_t top) {
  const std::optional<Histogram>& histogram = summary.histogram;
  write_identity(json, *summary.process, summary.vm);
  json.member("java_command", summary.command_line.java_command);
  json.member("loaded_classes", summary.loaded_classes);
  json.key("heap").object([&] {
    json.member("used_bytes", histogram ? std::optional(histogram->total.bytes) : std::nullopt);
    json.member("objects", histogram ? std::optional(histogram->total.instances) : std::nullopt);
    json.member("max_bytes", summary.max_heap_bytes);
    json.member("gc_in_progress", summary.gc_in_progress);
  });
  write_histogram_rows(
      json, "top_classes",
      histogram ? first_of(histogram->rows, top) : std::span<const HistogramRow>());
}

}  // namespace vmcore::report
