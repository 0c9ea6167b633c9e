#include "vmcore/report/heap.hpp"

#include "vmcore/base/text.hpp"

namespace vmcore::report {
namespace {

/// Neighbouring regions of one kind, which the text shows as one row.
struct RegionRun {
  HeapRegion extent;
  std::uint64_t regions = 0;
  std::uint64_t used_bytes = 0;
};

std::vector<RegionRun> runs_of(const std::vector<HeapRegion>& regions) {
  std::vector<RegionRun> runs;
  for (const HeapRegion& region : regions) {
    const bool continues =
        !runs.empty() && runs.back().extent.end == region.start &&
        (region.kind == RegionKind::humongous_continued ||
         (region.kind == runs.back().extent.kind && region.kind != RegionKind::humongous));
    if (!continues) runs.push_back({region});
    runs.back().extent.end = region.end;
    ++runs.back().regions;
    runs.back().used_bytes += region.used().size() - region.free_bytes;
  }
  return runs;
}

}  // namespace

void write_text(TextWriter& text, const Histogram& histogram, std::uint64_t top) {
  text.line(" num     #instances         #bytes  class name");
  text.line("----------------------------------------------");
  int rank = 0;
  for (const HistogramRow& row : first_of(histogram.rows, top)) {
    text.line("{:4}: {:13}  {:13}  {}", ++rank, row.instances, row.bytes, row.java_class->name);
  }
  text.line("Total {:13}  {:13}", histogram.total.instances, histogram.total.bytes);
  if (histogram.method == "trace")
    text.line("These objects were traced from the roots: garbage is not counted.");
}

void write_histogram_rows(JsonWriter& json, std::string_view name,
                          std::span<const HistogramRow> rows) {
  json.objects(name, rows, [&](const HistogramRow& row) {
    json.member("name", row.java_class->name);
    json.reference("loader", row.java_class->loader);
    json.member("instances", row.instances);
    json.member("bytes", row.bytes);
  });
}

void write_json(JsonWriter& json, const Histogram& histogram, std::uint64_t top) {
  write_histogram_rows(json, "classes", first_of(histogram.rows, top));
  json.key("total").object([&] {
    json.member("instances", histogram.total.instances);
    json.member("bytes", histogram.total.bytes);
  });
  json.member("method", histogram.method);
  json.key("coverage").object([&] {
    json.member("used_bytes", histogram.coverage.used_bytes);
    json.member("skipped_bytes", histogram.coverage.skipped_bytes);
  });
}

void write_gc_state(JsonWriter& json, const std::optional<GcState>& gc) {
  json.key("gc");
  if (!gc) return json.null();
  json.object([&] {
    json.text_or_null("kind", name_of(gc->kind));
    json.text_or_null("phase", name_of(gc->phase));
  });
}

void write_text(TextWriter& text, const HeapLayout& layout, std::uint64_t top) {
  text.line("{} heap{}", layout.collector, layout.gc ? ", in " + describe(*layout.gc) : "");
  text.blank();
  Table totals("<>>>");
  totals.row({"generation", "regions", "used", "capacity"});
  std::vector<GenerationUse> rows = layout.generations;
  rows.push_back(layout.total);
  for (const GenerationUse& use : rows) {
    totals.row({std::string(use.name), with_commas(use.regions), human_bytes(use.used_bytes),
                human_bytes(use.capacity_bytes)});
  }
  totals.write(text);
  text.blank();

  const std::vector<RegionRun> runs = runs_of(layout.regions);
  Table table(">><>>");
  table.row({"start", "end", "kind", "regions", "used"});
  for (const RegionRun& run : first_of(runs, top)) {
    table.row({show(run.extent.start), show(run.extent.end), std::string(name_of(run.extent.kind)),
               with_commas(run.regions), human_bytes(run.used_bytes)});
  }
  table.write(text);
  text.omitted(top, runs.size());
}

void write_json(JsonWriter& json, const HeapLayout& layout, std::uint64_t top) {
  const auto write_use = [&](const GenerationUse& use) {
    json.member("used_bytes", use.used_bytes);
    json.member("capacity_bytes", use.capacity_bytes);
  };
  json.member("collector", layout.collector);
  json.member("gc_in_progress", layout.gc_in_progress);
  write_gc_state(json, layout.gc);
  write_use(layout.total);
  json.objects("generations", layout.generations, [&](const GenerationUse& use) {
    json.member("name", use.name);
    write_use(use);
  });
  json.objects("regions", first_of(layout.regions, top), [&](const HeapRegion& region) {
    json.member("start", region.start);
    json.member("top", region.top);
    json.member("end", region.end);
    json.member("kind", name_of(region.kind));
    json.member("generation", name_of(region.generation));
  });
}

void write_text(TextWriter& text, const ObjectList& list, std::uint64_t top) {
  for (const HeapObject& object : first_of(list.objects, top)) {
    text.line("{}  {:>10} bytes  {}", object.address, object.bytes,
              (*list.classes)[object.class_id].name);
  }
  text.omitted(top, list.count);
  text.line("{}", counted(list.count, "object"));
}

void write_json(JsonWriter& json, const ObjectList& list, std::uint64_t top) {
  json.member("count", list.count);
  json.objects("objects", first_of(list.objects, top), [&](const HeapObject& object) {
    json.member("address", object.address);
    json.member("class", (*list.classes)[object.class_id].name);
    json.member("bytes", object.bytes);
  });
}

void write_text(TextWriter& text, const StringList& list, std::uint64_t top) {
  constexpr std::size_t kShownCharacters = 200;
  for (const FoundString& string : first_of(list.strings, top)) {
    text.line("{}  {}", string.address, quote(string.text, kShownCharacters));
  }
  text.omitted(top, list.count);
  text.line("{}", counted(list.count, "String"));
}

void write_json(JsonWriter& json, const StringList& list, std::uint64_t top) {
  json.member("count", list.count);
  json.objects("strings", first_of(list.strings, top), [&](const FoundString& string) {
    json.member("address", string.address);
    json.member("text", string.text);
  });
}

}  // namespace vmcore::report
