#include <unordered_set>

#include "vmcore/base/text.hpp"
#include "vmcore/report/address.hpp"

namespace vmcore::report {
namespace {

/// Opens each object once, so that a cycle ends and the output is no larger than the heap.
class Expansion {
 public:
  Expansion(const ObjectDetail& root, std::uint64_t depth)
      : levels_left_(depth - 1), opened_{root.object.address()} {}

  /// Returns false if that object was opened before.
  template <class Write>
  bool below(const ObjectDetail& holder, const NamedValue& value, const Write& write) {
    if (levels_left_ == 0 || !value.value) return true;
    if (value.referent.java_class != nullptr && opened_.contains(value.value->address()))
      return false;
    const std::optional<ObjectDetail> inner = holder.open(value);
    if (!inner) return true;
    opened_.insert(inner->object.address());
    --levels_left_;
    write(*inner);
    ++levels_left_;
    return true;
  }

  bool is_flat() const { return levels_left_ == 0; }

 private:
  std::uint64_t levels_left_;
  std::unordered_set<Address> opened_;
};

class TextTree {
 public:
  TextTree(TextWriter& text, std::uint64_t top, Expansion expansion)
      : text_(text), top_(top), expansion_(std::move(expansion)) {}

  /// Below the top, a collection's own fields would only hide its items.
  void write_content(const ObjectDetail& detail, std::size_t indent) {
    if (!detail.collection && !expansion_.is_flat()) {
      for (const NamedValue& field : detail.fields)
        write_value(detail, field.type + ' ' + show_name(field.name, field.inferred), field,
                    indent);
    } else if (!detail.collection || indent == kStep) {
      write_values(text_, detail.fields, indent);
    }
    const std::uint32_t length = detail.object.length();
    for (std::uint32_t i = 0; i < length && i < top_; ++i) {
      const NamedValue element = detail.element(i);
      write_value(detail, element.name, element, indent);
    }
    text_.omitted(top_, length);
    if (detail.collection) write_items(detail, *detail.collection, indent);
  }

  static constexpr std::size_t kStep = 2;

 private:
  void write_value(const ObjectDetail& holder, std::string_view name, const NamedValue& value,
                   std::size_t indent) {
    text_.line("{:{}}{} = {}", "", indent, name, show_value(value));
    if (!expansion_.below(holder, value,
                          [&](const ObjectDetail& inner) { write_content(inner, indent + kStep); }))
      text_.line("{:{}}(shown above)", "", indent + kStep);
  }

  void write_items(const ObjectDetail& detail, const CollectionDetail& collection,
                   std::size_t indent) {
    const bool is_map = collection.kind == CollectionKind::map;
    text_.line(
        "{:{}}a {} of {}", "", indent, name_of(collection.kind),
        collection.size ? counted(*collection.size, is_map ? "key" : "element") : "unknown size");
    std::uint64_t shown = 0;
    collection.for_each(top_, [&](const CollectionDetail::Item& item) {
      ++shown;
      write_value(detail, item.key ? show_value(*item.key) : item.value.name, item.value, indent);
    });
    // What damage took, no --top brings back.
    if (shown == top_) text_.omitted(top_, collection.size.value_or(0));
  }

  TextWriter& text_;
  std::uint64_t top_;
  Expansion expansion_;
};

class JsonTree {
 public:
  JsonTree(JsonWriter& json, std::uint64_t top, Expansion expansion)
      : json_(json), top_(top), expansion_(std::move(expansion)) {}

  void write_members(const ObjectDetail& detail) {
    const Object& object = detail.object;
    json_.member("address", object.address());
    json_.member("class", object.java_class().name);
    json_.member("bytes", object.bytes());
    json_.member("text", detail.text);
    json_.member("display", detail.display);
    write_class_name(json_, "represents", detail.represents);
    json_.objects("fields", detail.fields, [&](const NamedValue& value) {
      detail.collection ? write_value_members(json_, value) : write_value(detail, value);
    });
    json_.member("boxed", detail.boxed ? detail.boxed->datum() : Datum());
    if (detail.collection) return write_items(detail, *detail.collection);
    json_.key("collection").null();
    json_.key("entries").array([] {});
    json_.member("length",
                 object.java_class().is_array ? std::optional(object.length()) : std::nullopt);
    json_.key("elements").array([&] {
      for (std::uint32_t i = 0; i < object.length() && i < top_; ++i)
        json_.object([&] { write_value(detail, detail.element(i)); });
    });
  }

 private:
  void write_value(const ObjectDetail& holder, const NamedValue& value) {
    write_value_members(json_, value);
    expansion_.below(holder, value, [&](const ObjectDetail& inner) {
      json_.key("object").object([&] { write_members(inner); });
    });
  }

  void write_items(const ObjectDetail& detail, const CollectionDetail& collection) {
    const bool is_map = collection.kind == CollectionKind::map;
    json_.member("collection", name_of(collection.kind));
    json_.member("length", collection.size);
    json_.key(is_map ? "elements" : "entries").array([] {});
    json_.key(is_map ? "entries" : "elements").array([&] {
      collection.for_each(top_, [&](const CollectionDetail::Item& item) {
        json_.object([&] {
          if (!item.key) return write_value(detail, item.value);
          json_.key("key").object([&] { write_value(detail, *item.key); });
          json_.key("value").object([&] { write_value(detail, item.value); });
        });
      });
    });
  }

  JsonWriter& json_;
  std::uint64_t top_;
  Expansion expansion_;
};

}  // namespace

void write_text(TextWriter& text, const ObjectDetail& detail, std::uint64_t top,
                std::uint64_t depth) {
  const Object& object = detail.object;
  const bool is_array = object.java_class().is_array;
  text.line("{} at {}, {}{}", object.java_class().name, object.address(),
            counted(object.bytes(), "byte"),
            is_array ? ", " + counted(object.length(), "element") : "");
  if (detail.text) text.line("  {}", quote(*detail.text, kAll));
  if (detail.display) text.line("  {}", quote(*detail.display, kAll));
  if (detail.boxed) text.line("  {}", show_primitive(*detail.boxed));
  if (detail.represents != nullptr) text.line("  stands for class {}", detail.represents->name);
  TextTree(text, top, {detail, depth}).write_content(detail, TextTree::kStep);
}

void write_json(JsonWriter& json, const ObjectDetail& detail, std::uint64_t top,
                std::uint64_t depth) {
  JsonTree(json, top, {detail, depth}).write_members(detail);
}

}  // namespace vmcore::report
