#include "formats/jfr/element.hpp"

#include <charconv>

#include "formats/jfr/limits.hpp"
#include "formats/jfr/sink.hpp"

namespace vmcore::jfr {
namespace {

Element read_element(Stream& in, const Schema& schema, unsigned depth) {
  const auto string = [&]() -> std::string_view {
    const std::uint64_t index = in.integer(4);
    if (index >= schema.names.size()) in.fail("an element names a string that is not there");
    return schema.names[index];
  };
  if (depth == RecordingLimits::kNesting)
    in.fail(fmt::format("elements are nested deeper than the limit of {}", depth));
  Element element{string()};
  for (std::uint64_t left = in.count(); left != 0; --left) {
    const std::string_view key = string();
    element.attributes.emplace_back(key, string());
  }
  for (std::uint64_t left = in.count(); left != 0; --left)
    element.children.push_back(read_element(in, schema, depth + 1));
  return element;
}

struct ElementWriter {
  Sink strings;
  Sink tree;
  std::unordered_map<std::string_view, std::size_t> indexes;

  void write(std::string_view text) {
    const auto [found, is_new] = indexes.try_emplace(text, indexes.size());
    if (is_new) strings.string(text);
    tree.integer(found->second);
  }

  void write(const Element& element) {
    write(element.name);
    tree.integer(element.attributes.size());
    for (const auto& [key, value] : element.attributes) {
      write(key);
      write(value);
    }
    tree.integer(element.children.size());
    for (const Element& child : element.children) write(child);
  }
};

}  // namespace

std::string_view Element::text(std::string_view key) const {
  for (const auto& [each, value] : attributes) {
    if (each == key) return value;
  }
  return {};
}

std::int64_t Element::number(std::string_view key) const {
  const std::string_view digits = text(key);
  std::int64_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

Element read_elements(Stream in, Schema& schema) {
  if (in.remaining() > RecordingLimits::kMetadataBytes) {
    in.fail(fmt::format("it is over the limit of {} bytes", RecordingLimits::kMetadataBytes));
  }
  for (std::uint64_t left = in.count(); left != 0; --left)
    schema.keep(in.tagged_string().text.value_or(""));
  return read_element(in, schema, 0);
}

std::vector<std::uint8_t> write_elements(const Element& root) {
  ElementWriter writer;
  writer.write(root);
  Sink out;
  out.integer(writer.indexes.size());
  out.append(writer.strings.bytes());
  out.append(writer.tree.bytes());
  return out.take();
}

}  // namespace vmcore::jfr
