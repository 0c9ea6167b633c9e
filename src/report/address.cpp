#include "vmcore/report/address.hpp"

#include "vmcore/base/text.hpp"

namespace vmcore::report {

void write_text(TextWriter& text, const Place& place) {
  text.line("{} is {}", place.address, place.description);
  if (place.presence != Presence::in_core && place.kind != PlaceKind::unmapped) {
    text.line("It is {}.", describe(place.presence));
  }
}

void write_json(JsonWriter& json, const Place& place) {
  json.member("address", place.address);
  json.member("kind", name_of(place.kind));
  json.member("description", place.description);
  json.member("readable",
              place.presence == Presence::in_core || place.presence == Presence::in_file);
  json.member("offset", place.offset);
  json.reference("object", place.object);
  write_class_name(json, "class", place.java_class);
  json.member("field", place.field);
  json.member("module", place.module != nullptr ? std::optional(place.module->path) : std::nullopt);
}

void write_text(TextWriter& text, const MemoryDump& dump) {
  constexpr std::size_t kRowBytes = 16;
  for (std::size_t at = 0; at < dump.bytes.size(); at += kRowBytes) {
    const Bytes row = Bytes(dump.bytes).subspan(at, std::min(kRowBytes, dump.bytes.size() - at));
    const std::size_t half = std::min(kRowBytes / 2, row.size());
    text.line("{}  {:23}  {:23}  |{}|", dump.address + at,
              fmt::format("{:02x}", fmt::join(row.first(half), " ")),
              fmt::format("{:02x}", fmt::join(row.subspan(half), " ")), as_printable_ascii(row));
  }
}

void write_json(JsonWriter& json, const MemoryDump& dump) {
  json.member("address", dump.address);
  json.member("length", dump.bytes.size());
  json.member("hex", fmt::format("{:02x}", fmt::join(dump.bytes, "")));
}

}  // namespace vmcore::report
