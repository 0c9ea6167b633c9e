#include "vmcore/analysis/top.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/native/native_memory.hpp"

namespace vmcore::report {
namespace {

std::string permissions_of(const Segment& segment) {
  return {segment.readable ? 'r' : '-', segment.writable ? 'w' : '-',
          segment.executable ? 'x' : '-'};
}

}  // namespace

void write_text(TextWriter& text, const Mappings& mappings, std::uint64_t top) {
  Table files(">>><");
  files.row({"mappings", "reserved", "touched", "file"});
  for (const MappedFileUse& each : first_of(mappings.files, top))
    files.row({with_commas(each.mappings), human_bytes(each.reserved_bytes),
               human_bytes(each.bytes), each.path});
  files.write(text);
  text.omitted(top, mappings.files.size());
  text.blank();
  Table table(">>><<");
  table.row({"start", "reserved", "touched", "mode", "area"});
  for (const Mapping& each : first_of(mappings.all, top)) {
    table.row({show(each.segment.range.begin), human_bytes(each.reserved_bytes),
               human_bytes(each.bytes), permissions_of(each.segment),
               fmt::format("{}{}{}", title_of(each.area), each.file != nullptr ? ": " : "",
                           each.file != nullptr ? each.file->name() : "")});
  }
  table.write(text);
  text.omitted(top, mappings.all.size());
}

void write_json(JsonWriter& json, const Mappings& mappings, std::uint64_t top) {
  json.member("exact", mappings.is_exact);
  json.objects("files", first_of(mappings.files, top), [&](const MappedFileUse& each) {
    json.member("path", each.path);
    json.member("mappings", each.mappings);
    json.member("reserved_bytes", each.reserved_bytes);
    json.member("bytes", each.bytes);
  });
  json.objects("mappings", first_of(mappings.all, top), [&](const Mapping& each) {
    json.member("start", each.segment.range.begin);
    json.member("end", each.segment.range.end);
    json.member("permissions", permissions_of(each.segment));
    json.member("area", name_of(each.area));
    json.member("bytes", each.bytes);
    json.text_or_null("file", each.file != nullptr ? each.file->path : "");
  });
}

}  // namespace vmcore::report
