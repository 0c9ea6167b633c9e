#include <algorithm>

#include "report/jfr_values.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/jfr.hpp"

namespace vmcore::report {
namespace {

std::vector<jfr::TypeCount> types_with_events(const jfr::EventCounts& counts) {
  return {counts.types.begin(), std::ranges::find(counts.types, 0, &jfr::TypeCount::events)};
}

std::uint64_t total_events(const jfr::EventCounts& counts) {
  std::uint64_t total = 0;
  for (const jfr::TypeCount& type : counts.types) total += type.events;
  return total;
}

}  // namespace

void write_text(TextWriter& text, const jfr::EventCounts& counts, std::uint64_t top) {
  text.line("{} in {} of format {}", counted(total_events(counts), "event"),
            counted(counts.chunks, "chunk"), counts.format);
  if (counts.start_ns != 0) {
    text.line("From {} UTC, for {}", clock_time(counts.start_ns, 0), time_span(counts.duration_ns));
  }
  const std::vector<jfr::TypeCount> types = types_with_events(counts);
  if (types.empty()) return;
  text.blank();
  Table table(">><");
  table.row({"Events", "Bytes", "Type"});
  for (const jfr::TypeCount& type : first_of(types, top))
    table.row({with_commas(type.events), with_commas(type.bytes), type.name});
  table.write(text);
  text.omitted(top, types.size());
}

void write_json(JsonWriter& json, const jfr::EventCounts& counts, std::uint64_t top) {
  json.member("format", counts.format);
  json.member("chunks", counts.chunks);
  json.member("start_ns", counts.start_ns != 0 ? std::optional(counts.start_ns) : std::nullopt);
  json.member("duration_ns", counts.duration_ns);
  json.member("total", total_events(counts));
  const std::vector<jfr::TypeCount> types = types_with_events(counts);
  json.key("counts").object([&] {
    for (const jfr::TypeCount& type : first_of(types, top)) json.member(type.name, type.events);
  });
}

}  // namespace vmcore::report
