#include "vmcore/model/java_string.hpp"

#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

StringBytes array_characters(const Object& array, bool is_latin1, std::size_t most,
                             std::vector<std::uint8_t>& scratch) {
  const unsigned width = array.java_class().element_bytes;
  const std::uint64_t size =
      std::min<std::uint64_t>(std::uint64_t{array.length()} * width, most * (is_latin1 ? 1 : 2));
  // A char may hold two characters of Latin-1.
  return {array.element_bytes(0, width == 1 ? size : (size + 1) / 2, scratch).first(size),
          is_latin1};
}

}  // namespace

std::string StringBytes::decode() const {
  return is_latin1 ? from_latin1(bytes) : from_utf16le(bytes);
}

StringReader::StringReader(const Runtime& runtime)
    : runtime_(&runtime), class_(runtime.classes().boot_class("java.lang.String")) {
  if (class_ != nullptr) value_ = find_instance_field(runtime, *class_, "value");
  if (value_ == nullptr)
    throw CorruptData(Address(), "class java.lang.String is missing or damaged");
  coder_ = find_instance_field(runtime, *class_, "coder");
}

StringBytes StringReader::characters(Address string, std::vector<std::uint8_t>& scratch,
                                     std::size_t most) const {
  const Address value =
      runtime_->object_reader().read_value(string + value_->offset, JavaKind::reference).address();
  // A String whose constructor has not run yet.
  if (!value) return {};
  const Object array(*runtime_, value);
  const JavaKind expected = coder_ != nullptr ? JavaKind::int8 : JavaKind::char16;
  if (!array.java_class().is_array || array.java_class().element_kind != expected) {
    throw CorruptData(string, fmt::format("the String at {} holds a {} for its characters", string,
                                          array.java_class().name));
  }
  if (const std::optional<StringExtent> extent = runtime_->object_reader().string_extent(string)) {
    most = std::min<std::uint64_t>(most, extent->length);
    const StringBytes found = array_characters(array, extent->is_latin1, most, scratch);
    if (found.length() == most) return found;
    throw CorruptData(string, fmt::format("the String at {} is longer than its array", string));
  }
  const bool is_latin1 =
      coder_ != nullptr &&
      runtime_->object_reader().read_value(string + coder_->offset, coder_->kind).bits == 0;
  return array_characters(array, is_latin1, most, scratch);
}

std::string StringReader::text(const Object& string, std::size_t most) const {
  const bool is_char_array = string.java_class().name == "[C";
  if (!is_string(string) && !is_char_array) {
    throw CorruptData(string.address(), fmt::format("the object at {} is a {}, not a String",
                                                    string.address(), string.java_class().name));
  }
  most = std::min(most, kWhole);
  std::vector<std::uint8_t> scratch;
  StringBytes found = is_char_array ? array_characters(string, false, most + 1, scratch)
                                    : characters(string.address(), scratch, most + 1);
  if (found.length() <= most) return found.decode();
  found.bytes = found.bytes.first(most * (found.is_latin1 ? 1 : 2));
  return found.decode() + "...";
}

}  // namespace vmcore
