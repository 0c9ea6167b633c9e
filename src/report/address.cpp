#include "vmcore/report/address.hpp"

#include "vmcore/base/text.hpp"

namespace vmcore::report {
namespace {

void write_collection(TextWriter& text, const CollectionDetail& collection, std::uint64_t top) {
  const bool is_map = collection.kind == CollectionKind::map;
  text.line(
      "  a {} of {}", name_of(collection.kind),
      collection.size ? counted(*collection.size, is_map ? "key" : "element") : "unknown size");
  std::uint64_t shown = 0;
  collection.for_each(top, [&](const CollectionDetail::Item& item) {
    ++shown;
    text.line("  {} = {}", item.key ? show_value(*item.key) : item.value.name,
              show_value(item.value));
  });
  // What damage took, no --top brings back.
  if (shown == top) text.omitted(top, collection.size.value_or(0));
}

void write_collection(JsonWriter& json, const CollectionDetail& collection, std::uint64_t top) {
  const bool is_map = collection.kind == CollectionKind::map;
  json.member("collection", name_of(collection.kind));
  json.member("length", collection.size);
  json.key(is_map ? "elements" : "entries").array([] {});
  json.key(is_map ? "entries" : "elements").array([&] {
    collection.for_each(top, [&](const CollectionDetail::Item& item) {
      json.object([&] {
        if (!item.key) return write_value_members(json, item.value);
        json.key("key").object([&] { write_value_members(json, *item.key); });
        json.key("value").object([&] { write_value_members(json, item.value); });
      });
    });
  });
}

}  // namespace

void write_text(TextWriter& text, const ObjectDetail& detail, std::uint64_t top) {
  const Object& object = detail.object;
  const bool is_array = object.java_class().is_array;
  text.line("{} at {}, {}{}", object.java_class().name, object.address(),
            counted(object.bytes(), "byte"),
            is_array ? ", " + counted(object.length(), "element") : "");
  if (detail.text) text.line("  {}", quote(*detail.text, kAll));
  if (detail.boxed) text.line("  {}", show_primitive(*detail.boxed));
  if (detail.represents != nullptr) text.line("  stands for class {}", detail.represents->name);
  write_values(text, detail.fields, 2);
  for (std::uint32_t i = 0; i < object.length() && i < top; ++i) {
    const NamedValue element = detail.element(i);
    text.line("  {} = {}", element.name, show_value(element));
  }
  text.omitted(top, object.length());
  if (detail.collection) write_collection(text, *detail.collection, top);
}

void write_json(JsonWriter& json, const ObjectDetail& detail, std::uint64_t top) {
  const Object& object = detail.object;
  json.member("address", object.address());
  json.member("class", object.java_class().name);
  json.member("bytes", object.bytes());
  json.member("text", detail.text);
  write_class_name(json, "represents", detail.represents);
  json.objects("fields", detail.fields,
               [&](const NamedValue& value) { write_value_members(json, value); });
  json.member("boxed", detail.boxed ? detail.boxed->datum() : Datum());
  if (detail.collection) return write_collection(json, *detail.collection, top);
  json.key("collection").null();
  json.key("entries").array([] {});
  json.member("length",
              object.java_class().is_array ? std::optional(object.length()) : std::nullopt);
  json.key("elements").array([&] {
    for (std::uint32_t i = 0; i < object.length() && i < top; ++i) {
      json.object([&] { write_value_members(json, detail.element(i)); });
    }
  });
}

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
