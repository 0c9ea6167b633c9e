#include "vmcore/report/export.hpp"

#include <algorithm>
#include <numeric>

#include "vmcore/base/text.hpp"
#include "vmcore/formats/output_file.hpp"

namespace vmcore::report {
namespace {

/// By Solidity, for a cell that is over half full.
constexpr std::string_view kSolidityLetters = ".HSWPFG";

char letter_of(const MapCell& cell) {
  if (cell.unreadable_bytes != 0) return '!';
  const std::uint64_t used =
      std::accumulate(cell.bytes.begin() + 1, cell.bytes.end(), std::uint64_t{0});
  if (used == 0) return kSolidityLetters.front();
  const char letter = kSolidityLetters.at(
      std::max_element(cell.bytes.begin() + 1, cell.bytes.end()) - cell.bytes.begin());
  return used > cell.bytes.front() ? letter : static_cast<char>(letter - 'A' + 'a');
}

void write_segment_map(TextWriter& text, const HeapSegments& segments) {
  constexpr std::size_t kColumns = 64;
  text.line("Each character is {}:", human_bytes(segments.cell_bytes));
  Table rows("><");
  for (std::size_t first = 0; first < segments.map.size(); first += kColumns) {
    std::string letters;
    for (std::size_t i = first; i < std::min(first + kColumns, segments.map.size()); ++i)
      letters += letter_of(segments.map[i]);
    rows.row({show(segments.map[first].start), letters});
  }
  rows.write(text);
  text.line("H hard (strong)  S soft  W weak  P phantom  F finalizable  G sweep (garbage)  . free");
  text.line("lower case: at least half free  !: damaged or missing");
}

void write_segment_tallies(JsonWriter& json, std::string_view key,
                           std::span<const std::string_view> names,
                           std::span<const SegmentTally> tallies) {
  json.key(key).object([&] {
    for (std::size_t i = 0; i < names.size(); ++i) {
      json.key(names[i]).object([&] {
        json.member("bytes", tallies[i].bytes);
        json.member("objects", tallies[i].objects);
      });
    }
  });
}

}  // namespace

void write_text(TextWriter& text, const HprofFile& file) {
  text.line("Wrote {} ({}): {}, {}, {}, {}", name_of_output(file.path), human_bytes(file.bytes),
            counted(file.objects, "object"), counted(file.classes, "class", "classes"),
            counted(file.threads, "thread"), counted(file.roots, "root"));
}

void write_json(JsonWriter& json, const HprofFile& file) {
  json.member("file", file.path.string());
  json.member("objects", file.objects);
  json.member("bytes", file.bytes);
  json.member("classes", file.classes);
  json.member("threads", file.threads);
  json.member("roots", file.roots);
}

void write_text(TextWriter& text, const JarFile& jar) {
  text.line("Wrote {} to {}", counted(jar.entries.size(), "class", "classes"),
            name_of_output(jar.path));
  const auto is_duplicate = [](const JarEntry& each) {
    return each.name.starts_with("duplicate-0x");
  };
  if (const auto count = std::ranges::count_if(jar.entries, is_duplicate); count != 0) {
    text.line("{} the name of another, and a folder for the loader, as in {}",
              counted(count, "class has", "classes have"),
              std::ranges::find_if(jar.entries, is_duplicate)->name);
  }
}

void write_json(JsonWriter& json, const JarFile& jar) {
  json.member("file", jar.path.string());
  json.member("classes", jar.entries.size());
  json.objects("entries", jar.entries, [&](const JarEntry& each) {
    json.member("name", each.name);
    json.member("class", each.java_class->name);
    json.reference("loader", each.java_class->loader);
    json.values("dropped", each.dropped);
  });
}

void write_text(TextWriter& text, const HeapSegments& segments) {
  Table table("<>>>");
  const auto add_row = [&](std::string_view name, const SegmentTally& tally, bool has_objects) {
    table.row({std::string(name), has_objects ? with_commas(tally.objects) : "",
               human_bytes(tally.bytes), percent_of(tally.bytes, segments.capacity_bytes)});
  };
  table.row({"solidity", "objects", "bytes", "of the heap"});
  for (std::size_t i = 0; i < kSolidityNames.size(); ++i)
    add_row(kSolidityNames[i], segments.by_solidity[i], i != 0);
  if (segments.unreadable_bytes != 0) add_row("unreadable", {0, segments.unreadable_bytes}, false);
  table.row({"", "", "", ""});
  table.row({"kind", "objects", "bytes", "of the heap"});
  for (std::size_t i = 0; i < kElementKindNames.size(); ++i) {
    const SegmentTally& tally = segments.by_kind[i];
    if (tally.bytes != 0) add_row(kElementKindNames[i], tally, tally.objects != 0);
  }
  table.write(text);
  text.blank();
  text.line("Solidity is reachability: hard is strongly reachable, and sweep is garbage.");
  text.line("The free space lies in {}; the largest is {} ({:.0f}% fragmentation).",
            counted(segments.free_runs, "run"), human_bytes(segments.largest_free_bytes),
            100 * segments.fragmentation());
  text.blank();
  write_segment_map(text, segments);
}

void write_json(JsonWriter& json, const HeapSegments& segments) {
  json.member("base", segments.base);
  json.member("capacity_bytes", segments.capacity_bytes);
  write_segment_tallies(json, "solidity", kSolidityNames, segments.by_solidity);
  write_segment_tallies(json, "kind", kElementKindNames, segments.by_kind);
  json.member("unreadable_bytes", segments.unreadable_bytes);
  json.member("free_runs", segments.free_runs);
  json.member("largest_free_bytes", segments.largest_free_bytes);
  json.member("fragmentation", segments.fragmentation());
  json.member("cell_bytes", segments.cell_bytes);
  json.objects("map", segments.map, [&](const MapCell& cell) {
    json.member("start", cell.start);
    for (std::size_t i = 0; i < kSolidityNames.size(); ++i)
      json.member(kSolidityNames[i], cell.bytes[i]);
    json.member("unreadable", cell.unreadable_bytes);
  });
}

}  // namespace vmcore::report
