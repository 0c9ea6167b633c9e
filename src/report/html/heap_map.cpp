#include <algorithm>
#include <numeric>

#include "report/html/sections.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::report::html {
namespace {

// The heap reads like lines of text: a strip a row, with its address in the margin.
constexpr std::size_t kCellsInRow = 256;
constexpr double kCellWidth = 3.8;
constexpr double kMapMargin = 120;
constexpr std::size_t kRowHeight = 22;

double cell_left(std::size_t cell) {
  return kMapMargin + kCellWidth * static_cast<double>(cell % kCellsInRow);
}

std::size_t row_middle(std::size_t cell) {
  return kRowHeight * (cell / kCellsInRow) + kRowHeight / 2;
}

/// One thick line through what `bytes_of(cell)` says that each cell has of one kind: a pair of the
/// bytes to its left and its own.
template <class BytesOf>
void draw_stripes(Page& page, const HeapSegments& segments, std::string_view style,
                  const BytesOf& bytes_of) {
  const double scale = kCellWidth / static_cast<double>(segments.cell_bytes);
  page.add("<path class='{}' d='", style);
  for (std::size_t cell = 0; cell < segments.map.size(); ++cell) {
    auto [before, own] = bytes_of(segments.map[cell]);
    const std::size_t first = cell;
    while (own == (cell - first + 1) * segments.cell_bytes && cell + 1 < segments.map.size() &&
           (cell + 1) % kCellsInRow != 0 &&
           bytes_of(segments.map[cell + 1]).second == segments.cell_bytes) {
      own += segments.cell_bytes;
      ++cell;
    }
    if (own == 0) continue;
    page.add("M{} {}h{}",
             fmt::format("{:.1f}", cell_left(first) + scale * static_cast<double>(before)),
             row_middle(first), fmt::format("{:.1f}", scale * static_cast<double>(own)));
  }
  page.add("'/>\n");
}

/// Damage may be a few bytes in gigabytes, so each place gets a mark of a fixed size.
void draw_damage(Page& page, const HeapSegments& segments, const CoreReport& core_report) {
  if (!core_report.verification.result) return;
  std::size_t number = 0;
  for (const Defect& defect : first_of(core_report.verification.result->defects, kMostDefects)) {
    ++number;
    const auto after = std::ranges::upper_bound(segments.map, defect.address, {}, &MapCell::start);
    if (after == segments.map.begin()) continue;
    if (after == segments.map.end() && defect.address - after[-1].start >= segments.cell_bytes)
      continue;
    const std::size_t cell = after - segments.map.begin() - 1;
    page.add(
        "<a href='#finding-{}'><circle class='defect' cx='{}' cy='{}' r='7'>"
        "<title>Finding {}: {} at {}</title></circle></a>\n",
        number, fmt::format("{:.1f}", cell_left(cell) + kCellWidth / 2), row_middle(cell), number,
        name_of(defect.kind), defect.address);
  }
}

void write_map_legend(Page& page, const HeapSegments& segments) {
  constexpr std::array kMeanings{"no object",
                                 "strongly reachable",
                                 "kept by soft references",
                                 "kept by weak references",
                                 "kept by phantom references",
                                 "kept for a finalizer",
                                 "garbage"};
  page.add("<div class='legend'>");
  const auto entry = [&](std::string_view name, std::string_view meaning, std::uint64_t bytes) {
    page.add("<div><i class='{}'></i><b>{}</b> {} ({})<span>{}</span></div>\n", name, name,
             human_bytes(bytes), percent_of(bytes, segments.capacity_bytes), meaning);
  };
  for (std::size_t i = 0; i < kSolidityNames.size(); ++i)
    entry(kSolidityNames[i], kMeanings.at(i), segments.by_solidity[i].bytes);
  if (segments.unreadable_bytes != 0)
    entry("unreadable", "damaged, or not in the core", segments.unreadable_bytes);
  page.add("</div>\n");
}

}  // namespace

void write_heap_map(Page& page, const CoreReport& core_report) {
  // Unlike a list, the map cannot be cut short. Its 4,096 cells take 600 kB at the very most.
  page.section("segments", "Heap map");
  if (!core_report.segments.result) return page.unavailable(core_report.segments.why_not);
  const HeapSegments& segments = *core_report.segments.result;
  const std::size_t rows = (segments.map.size() + kCellsInRow - 1) / kCellsInRow;
  page.add(
      "<p class='lead'>{}, at {} a row. The free space lies in {}, and the largest is {}.</p>"
      "<svg class='map' viewBox='0 0 1100 {}' role='img' aria-label='The heap by address'>\n",
      human_bytes(segments.capacity_bytes), human_bytes(segments.cell_bytes * kCellsInRow),
      counted(segments.free_runs, "run"), human_bytes(segments.largest_free_bytes),
      rows * kRowHeight);
  for (std::size_t cell = 0; cell < segments.map.size(); cell += kCellsInRow) {
    page.add("<text x='{}' y='{}'>{}</text>", kMapMargin - 10, row_middle(cell) + 4,
             segments.map[cell].start);
  }
  // Within a cell, objects come first, then free space, then what is unreadable.
  const auto sum = [](const MapCell& cell, std::size_t end) {
    return std::accumulate(cell.bytes.begin() + 1, cell.bytes.begin() + end, std::uint64_t{0});
  };
  for (std::size_t i = 0; i < kSolidityNames.size(); ++i) {
    draw_stripes(page, segments, kSolidityNames[i], [&](const MapCell& cell) {
      return std::pair(sum(cell, i == 0 ? cell.bytes.size() : i), cell.bytes[i]);
    });
  }
  draw_stripes(page, segments, "unreadable", [&](const MapCell& cell) {
    return std::pair(std::uint64_t{0}, cell.unreadable_bytes != 0 ? segments.cell_bytes : 0);
  });
  draw_damage(page, segments, core_report);
  page.add("</svg>\n");
  write_map_legend(page, segments);
}

}  // namespace vmcore::report::html
