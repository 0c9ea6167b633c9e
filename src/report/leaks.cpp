#include "vmcore/report/leaks.hpp"

#include "vmcore/base/text.hpp"
#include "vmcore/report/heap.hpp"
#include "vmcore/report/paths.hpp"

namespace vmcore::report {
namespace {

void write_retainer_members(JsonWriter& json, const Retainer& each) {
  write_object_members(json, each.address, *each.java_class, each.mirrored);
  json.member("bytes", each.bytes);
  json.member("retained_bytes", each.retained_bytes);
}

void write_suspect(TextWriter& text, const Suspect& suspect, std::size_t number) {
  constexpr std::size_t kIndent = 3;
  text.line("{}. {}", number, suspect.description);
  text.blank();
  write_path(text, suspect.path, kIndent);
  text.line("{:{}}retains {}, most of it in:", "", kIndent, human_bytes(suspect.retained_bytes));
  Table table(">><");
  for (const HistogramRow& row : suspect.contents)
    table.row({human_bytes(row.bytes), with_commas(row.instances), row.java_class->name});
  table.write(text, kIndent + 2);
  text.blank();
}

void write_duplicates(TextWriter& text, const DuplicateStrings& duplicates) {
  constexpr std::size_t kShown = 5;
  constexpr std::size_t kCharacters = 60;
  text.line("Duplicate Strings waste {}.", human_bytes(duplicates.wasted_bytes));
  Table table(">><<");
  for (const DuplicateString& each : first_of(duplicates.worst, kShown)) {
    table.row({human_bytes(each.wasted_bytes), counted(each.copies, "copy", "copies"),
               show(each.example), quote(each.text, kCharacters)});
  }
  table.write(text, 2);
}

std::string signed_count(std::int64_t change) {
  return (change < 0 ? "-" : "+") + with_commas(std::abs(change));
}

void write_change_members(JsonWriter& json, const Change& change) {
  json.member("instances", change.instances());
  json.member("bytes", change.bytes());
  for (const auto& side : {std::pair("before", change.before), std::pair("after", change.after)}) {
    json.key(side.first).object([&] {
      json.member("instances", side.second.instances);
      json.member("bytes", side.second.bytes);
    });
  }
}

}  // namespace

void write_text(TextWriter& text, const Retainers& retainers) {
  Table table(">>><<");
  table.row({"retained", "share", "own", "address", "class"});
  for (const Retainer& each : retainers.objects) {
    table.row({human_bytes(each.retained_bytes),
               percent_of(each.retained_bytes, retainers.reachable_bytes), human_bytes(each.bytes),
               show(each.address), show_class(*each.java_class, each.mirrored)});
  }
  if (!retainers.objects.empty()) table.write(text);
  text.omitted(retainers.objects.size(), retainers.total);
  text.line("{} retaining {}, of {} strongly reachable", counted(retainers.total, "object"),
            human_bytes(retainers.retained_bytes), human_bytes(retainers.reachable_bytes));
}

void write_json(JsonWriter& json, const Retainers& retainers) {
  json.member("count", retainers.total);
  json.member("retained_bytes", retainers.retained_bytes);
  json.member("reachable_bytes", retainers.reachable_bytes);
  json.objects("objects", retainers.objects,
               [&](const Retainer& each) { write_retainer_members(json, each); });
}

void write_text(TextWriter& text, const Leaks& leaks, std::uint64_t top) {
  text.line("{} of the heap is strongly reachable{}", human_bytes(leaks.reachable_bytes),
            leaks.suspects.empty() ? ", and no object or class stands out." : ". Suspects:");
  text.blank();
  std::size_t number = 0;
  for (const Suspect& suspect : first_of(leaks.suspects, top))
    write_suspect(text, suspect, ++number);
  text.omitted(top, leaks.suspects.size());
  write_duplicates(text, leaks.duplicate_strings);
  const DirectBuffers& buffers = leaks.direct_buffers;
  text.line("Direct buffers own {} of native memory in {}{}.", human_bytes(buffers.native_bytes),
            counted(buffers.count, "buffer"),
            buffers.unreachable_bytes == 0 ? ""
                                           : fmt::format("; {} of that is not strongly reachable",
                                                         human_bytes(buffers.unreachable_bytes)));
}

void write_suspect_members(JsonWriter& json, const Suspect& suspect) {
  write_retainer_members(json, suspect);
  json.member("share", suspect.share);
  json.member("solidity", name_of(suspect.solidity));
  json.member("instances", suspect.instances);
  json.member("entries", suspect.entries);
  json.member("description", suspect.description);
  write_path(json.key("path"), suspect.path);
  write_histogram_rows(json, "contents", suspect.contents);
}

void write_json(JsonWriter& json, const Leaks& leaks, std::uint64_t top) {
  json.member("reachable_bytes", leaks.reachable_bytes);
  json.objects("suspects", first_of(leaks.suspects, top),
               [&](const Suspect& suspect) { write_suspect_members(json, suspect); });
  json.key("duplicate_strings").object([&] {
    json.member("wasted_bytes", leaks.duplicate_strings.wasted_bytes);
    json.objects("strings", leaks.duplicate_strings.worst, [&](const DuplicateString& each) {
      json.member("text", each.text);
      json.member("copies", each.copies);
      json.member("wasted_bytes", each.wasted_bytes);
      json.member("address", each.example);
    });
  });
  json.key("direct_buffers").object([&] {
    json.member("count", leaks.direct_buffers.count);
    json.member("native_bytes", leaks.direct_buffers.native_bytes);
    json.member("unreachable_bytes", leaks.direct_buffers.unreachable_bytes);
  });
}

void write_text(TextWriter& text, const HeapDiff& diff, std::uint64_t top) {
  Table table(">>>><");
  table.row({"bytes", "objects", "before", "after", "class"});
  const auto add_row = [&](const Change& change, std::string name) {
    table.row({signed_count(change.bytes()), signed_count(change.instances()),
               with_commas(change.before.instances), with_commas(change.after.instances),
               std::move(name)});
  };
  for (const ClassChange& each : first_of(diff.classes, top)) add_row(each, each.name);
  add_row(diff.total, "total");
  table.write(text);
  text.omitted(top, diff.classes.size());

  // Smaller changes come from the VM's own work.
  constexpr std::int64_t kWorthShowing = 4 << 20;
  Table native("><");
  native.row({"bytes", "native memory"});
  bool has_rows = false;
  for (const auto* changes : {&diff.areas, &diff.owners}) {
    for (const ClassChange& each : *changes) {
      if (std::abs(each.bytes()) < kWorthShowing || each.name == name_of(Area::java_heap)) continue;
      has_rows = true;
      native.row({signed_count(each.bytes()),
                  changes == &diff.areas ? each.name
                                         : fmt::format("owned by {} ({} instances)", each.name,
                                                       signed_count(each.instances()))});
    }
  }
  if (!has_rows) return;
  text.blank();
  native.write(text);
}

void write_json(JsonWriter& json, const HeapDiff& diff, std::uint64_t top) {
  for (const auto& [key, changes] :
       {std::pair("classes", &diff.classes), {"areas", &diff.areas}, {"owners", &diff.owners}}) {
    json.objects(key, first_of(*changes, top), [&](const ClassChange& each) {
      json.member("name", each.name);
      write_change_members(json, each);
    });
  }
  json.key("total").object([&] { write_change_members(json, diff.total); });
}

}  // namespace vmcore::report
