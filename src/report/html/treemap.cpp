#include <algorithm>
#include <deque>

#include "report/html/sections.hpp"
#include "report/html/squarify.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/paths.hpp"

namespace vmcore::report::html {
namespace {

struct Tile {
  const RetainedGroup* group;
  Box box;
  std::size_t colour = 0;
};

std::string group_name(const RetainedGroup& group) {
  return show_class(*group.java_class, group.mirrored);
}

/// "HashMap$Node[]" for "[Ljava.util.HashMap$Node;": a box has little room.
std::string short_group_name(const RetainedGroup& group) {
  const JavaClass& type = group.mirrored != nullptr ? *group.mirrored : *group.java_class;
  const std::size_t dimensions = std::min(type.name.find_first_not_of('['), type.name.size());
  std::string name = type.name.substr(dimensions);
  if (dimensions != 0 && name.size() == 1) {
    name = type_of_descriptor(name);
  } else if (dimensions != 0 && name.ends_with(';')) {
    name = name.substr(1, name.size() - 2);
  }
  name.erase(0, name.rfind('.') + 1);
  for (std::size_t i = 0; i < dimensions; ++i) name += "[]";
  return group.mirrored != nullptr ? "class " + name : name;
}

/// A number that is cut off would mislead, so it is shown whole or not at all.
void draw_label(Page& page, const RetainedGroup& group, double width) {
  constexpr double kWideCharacter = 7.6;
  const auto room = static_cast<std::size_t>(width / kWideCharacter) - 1;
  const std::string name = short_group_name(group);
  const auto fits = [&](std::string_view more) {
    return character_count(name) + 1 + character_count(more) <= room;
  };
  std::string figures = human_bytes(group.retained_bytes);
  const std::string with_count = fmt::format("\u00d7 {}, {}", with_commas(group.objects), figures);
  if (group.objects != 1 && fits(with_count)) figures = with_count;
  page.add("<text x='5' y='14'>{} <tspan>{}</tspan></text>",
           character_count(name) <= room ? name : shorten(name, room - 1),
           fits(figures) ? figures : "");
}

void add_tiles(const Tile& parent, bool is_top, std::deque<Tile>& tiles) {
  constexpr std::size_t kColours = 8;
  constexpr double kSmallestSide = 3;
  std::vector<double> shares;
  shares.reserve(parent.group->groups.size());
  for (const RetainedGroup& each : parent.group->groups) {
    shares.push_back(static_cast<double>(each.retained_bytes) /
                     static_cast<double>(parent.group->retained_bytes));
  }
  const std::vector<Box> boxes = squarify(shares, parent.box);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (std::min(boxes[i].width, boxes[i].height) >= kSmallestSide)
      tiles.push_back({&parent.group->groups[i], boxes[i], is_top ? i % kColours : parent.colour});
  }
}

/// Outer boxes first, so that running out of room costs only detail.
void draw_treemap(Page& page, const RetainedGroup& top) {
  constexpr Box kSpace{0, 0, 1100, 520};
  constexpr double kLabelHeight = 19;
  constexpr double kPadding = 4;
  constexpr double kNarrowestLabel = 46;
  page.add("<svg class='treemap' viewBox='0 0 {} {}' role='img' aria-label='Retained memory'>\n",
           kSpace.width, kSpace.height);
  std::deque<Tile> tiles;
  add_tiles({&top, kSpace}, true, tiles);
  for (; !tiles.empty() && !page.is_full(); tiles.pop_front()) {
    const auto [group, box, colour] = tiles.front();
    const auto number = [](double value) { return fmt::format("{:.1f}", value); };
    // An inner svg clips the label to its box.
    page.add(
        "<svg x='{}' y='{}' width='{}' height='{}'><title>{}&#10;{} retaining {} ({})&#10;"
        "the largest is at {}</title><rect class='c{}' width='100%' height='100%'/>",
        number(box.x), number(box.y), number(box.width), number(box.height), group_name(*group),
        counted(group->objects, "object"), human_bytes(group->retained_bytes),
        percent_of(group->retained_bytes, top.retained_bytes), group->largest, colour);
    if (box.width >= kNarrowestLabel && box.height >= kLabelHeight) {
      draw_label(page, *group, box.width);
      const Box inside{box.x + kPadding, box.y + kLabelHeight, box.width - 2 * kPadding,
                       box.height - kLabelHeight - kPadding};
      if (inside.height >= kLabelHeight) add_tiles({group, inside, colour}, false, tiles);
    }
    page.add("</svg>\n");
  }
  page.add("</svg>\n");
}

/// Groups nest no deeper than kRetainedGroupDepth.
void write_group_list(Page& page, const RetainedGroup& parent, std::uint64_t whole) {
  constexpr std::uint64_t kMostGroups = 20;
  page.add("<ul class='tree'>");
  const std::uint64_t left = page.list(parent.groups, kMostGroups, [&](const RetainedGroup& group) {
    page.add(
        "<li><span class='count'>{}</span><span class='count'>{}</span><code>{}</code> "
        "<span class='aside'>{}, the largest at {}</span>\n",
        human_bytes(group.retained_bytes), percent_of(group.retained_bytes, whole),
        group_name(group), counted(group.objects, "object"), group.largest);
    if (!group.groups.empty()) write_group_list(page, group, whole);
  });
  if (left != 0) page.add("<li class='aside'>and {}", counted(left, "smaller group"));
  page.add("</ul>");
}

}  // namespace

std::vector<Box> squarify(std::span<const double> shares, Box space) {
  const double area = space.width * space.height;
  std::vector<Box> boxes;
  while (!shares.empty() && space.width > 0 && space.height > 0) {
    // A strip along the shorter side takes boxes for as long as that makes its worst one squarer.
    const bool is_column = space.width >= space.height;
    const double side = is_column ? space.height : space.width;
    const auto worst_ratio = [&](double sum, double smallest) {
      const double square = sum * sum * area / (side * side);
      return std::max(shares.front() / square, square / smallest);
    };
    std::size_t count = 1;
    double sum = shares.front();
    while (count < shares.size() &&
           worst_ratio(sum + shares[count], shares[count]) <= worst_ratio(sum, shares[count - 1]))
      sum += shares[count++];

    const double thickness = sum * area / side;
    double along = 0;
    for (const double share : shares.first(count)) {
      const double length = side * share / sum;
      boxes.push_back(is_column ? Box{space.x, space.y + along, thickness, length}
                                : Box{space.x + along, space.y, length, thickness});
      along += length;
    }
    (is_column ? space.x : space.y) += thickness;
    (is_column ? space.width : space.height) -= thickness;
    shares = shares.subspan(count);
  }
  return boxes;
}

void write_treemap(Page& page, const Attempted<RetainedGroup>& retained) {
  page.section("retained", "Retained memory");
  if (!retained.result) return page.unavailable(retained.why_not);
  const RetainedGroup& top = *retained.result;
  page.add(
      "<p class='lead'>Each box holds what would be freed with its objects, by class. Groups "
      "under 0.1% of the {} are left blank.</p>",
      human_bytes(top.retained_bytes));
  draw_treemap(page, top);
  page.add("<details class='item'><summary>As a list</summary>");
  write_group_list(page, top, top.retained_bytes);
  page.add("</details>\n");
}

}  // namespace vmcore::report::html
