#include <algorithm>

#include "model/display/shown.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore::display {
namespace {

/// Nothing unless the bytes are UTF-8 that can be printed. Zeros at the end are unused room.
std::optional<std::string> as_plain_text(std::string_view bytes, bool is_cut) {
  constexpr std::size_t kFewestBytes = 3;
  // The cut may have gone through a character.
  for (int i = 0; is_cut && i < 3 && from_utf8(bytes) != bytes; ++i) bytes.remove_suffix(1);
  is_cut &= !bytes.ends_with('\0');
  bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  const auto is_control = [](unsigned char each) {
    return std::iscntrl(each) != 0 && each != '\t' && each != '\n' && each != '\r';
  };
  if (bytes.size() < kFewestBytes || std::ranges::any_of(bytes, is_control) ||
      from_utf8(bytes) != bytes)
    return std::nullopt;
  return fmt::format("{}{}", bytes, is_cut ? "..." : "");
}

std::optional<std::string> text_in_array(const Object& array, std::uint64_t first,
                                         std::uint64_t count, std::size_t most) {
  constexpr std::size_t kLongestCharacter = 4;
  if (first > array.length() || count > array.length() - first) throw NoValue();
  const std::uint64_t taken = std::min<std::uint64_t>(count, std::max(most, kLongestCharacter));
  std::vector<std::uint8_t> scratch;
  const Bytes bytes = array.element_bytes(first, taken, scratch);
  return array.java_class().element_kind == JavaKind::char16
             ? as_plain_text(from_utf16le(bytes), taken < count)
             : as_plain_text(as_text(bytes), taken < count);
}

std::string show_array(const Shown& array) {
  if (auto text = text_in_array(array.object(), 0, array.object().length(), array.most()))
    return std::move(*text);
  throw NoValue();
}

std::string show_builder(const Shown& builder) {
  const bool has_coder = builder.object().has_field("coder");
  const Object array = builder.array("value", has_coder ? JavaKind::int8 : JavaKind::char16);
  const unsigned width = has_coder && builder.number("coder") == 0 ? 1 : 2;
  const auto count = static_cast<std::uint64_t>(builder.number("count"));
  const std::uint64_t shown = std::min<std::uint64_t>(count, builder.most());
  const std::uint64_t elements = has_coder ? shown * width : shown;
  if (count > INT32_MAX || elements > array.length()) throw NoValue();
  std::vector<std::uint8_t> scratch;
  return StringBytes{array.element_bytes(0, elements, scratch), width == 1}.decode() +
         (shown < count ? "..." : "");
}

/// The text is that up to the limit, so that one that is being written shows it too.
std::string show_byte_buffer(const Shown& buffer) {
  const auto limit = static_cast<std::uint32_t>(buffer.number("limit"));
  std::optional<std::string> text;
  if (!buffer.is_null("hb")) {
    text = text_in_array(buffer.array("hb", JavaKind::int8), buffer.number("offset"), limit,
                         buffer.most());
  } else {
    // Its memory may have been freed, or be a file that the core lacks.
    const Bytes bytes = buffer.object().runtime().memory().view(buffer.value("address").address());
    const std::size_t taken = std::min({bytes.size(), std::size_t{limit}, buffer.most()});
    text = as_plain_text(as_text(bytes.first(taken)), taken < limit && taken > 3);
  }
  return fmt::format("pos={} lim={} cap={}{}", buffer.number("position"), limit,
                     buffer.number("capacity"), text ? ": " + *text : "");
}

/// What a holder holds may be any object.
std::string show_content(const Shown& holder) {
  if (holder.is_null("value")) return "null";
  const Shown content = holder.part("value");
  return content.try_text().value_or(
      fmt::format("{} {}", content.object().java_class().name, content.object().address()));
}

std::string show_class(const Shown& mirror) {
  const Object& object = mirror.object();
  const JavaClass* type = mirrored_class(object.runtime(), object.address(), object.java_class());
  if (type == nullptr) throw NoValue();
  return type->name;
}

std::string show_unix_path(const Shown& path) {
  const Object array = path.array("path", JavaKind::int8);
  std::vector<std::uint8_t> scratch;
  return from_utf8(as_text(
      array.element_bytes(0, std::min<std::uint64_t>(array.length(), path.most()), scratch)));
}

constexpr auto kTextFormats = std::to_array<Format>({
    {"java.lang.String",
     [](const Shown& it) {
       return StringReader(it.object().runtime()).text(it.object(), it.most());
     }},
    {"java.lang.Enum", [](const Shown& it) { return it.text("name"); }},
    {"java.lang.Class", show_class},
    {"java.lang.StringBuilder", show_builder},
    {"java.lang.StringBuffer", show_builder},
    {"[B", show_array},
    {"[C", show_array},
    {"java.nio.ByteBuffer", show_byte_buffer},
    {"java.io.File", [](const Shown& it) { return it.text("path"); }},
    {"sun.nio.fs.UnixPath", show_unix_path},
    {"java.util.concurrent.atomic.AtomicReference", show_content},
    {"java.util.Optional",
     [](const Shown& it) {
       return it.is_null("value") ? "Optional.empty"
                                  : fmt::format("Optional[{}]", show_content(it));
     }},
});

const Format* format_named(std::string_view class_name) {
  static const auto kByName = [] {
    std::unordered_map<std::string_view, const Format*> all;
    for (const std::span formats : {std::span<const Format>(kTextFormats), number_formats(),
                                    time_formats(), network_formats()}) {
      for (const Format& each : formats) all.emplace(each.class_name, &each);
    }
    return all;
  }();
  const auto found = kByName.find(class_name);
  return found != kByName.end() ? found->second : nullptr;
}

}  // namespace

Value Shown::value(std::string_view field) const {
  const JavaField* found = find_instance_field(object_.runtime(), object_.java_class(), field);
  if (found == nullptr) throw NoValue();
  return object_.field(*found);
}

Shown Shown::part(std::string_view field) const {
  const Value reference = value(field);
  if (reference.kind != JavaKind::reference || !reference.address()) throw NoValue();
  return {Object(object_.runtime(), reference.address()), most_, depth_ + 1};
}

Object Shown::array(std::string_view field, JavaKind kind) const {
  const Object found = part(field).object();
  if (!found.java_class().is_array || found.java_class().element_kind != kind) throw NoValue();
  return found;
}

std::optional<std::string> Shown::try_text() const {
  constexpr unsigned kDeepest = 6;
  for (const JavaClass* type = &object_.java_class(); type != nullptr && depth_ <= kDeepest;
       type = type->super) {
    const Format* format = format_named(type->name);
    if (format == nullptr) continue;
    try {
      return format->show({object_.as(type->name).value_or(object_), most_, depth_});
    } catch (const NoValue&) {
      break;
    }
  }
  return std::nullopt;
}

std::string Shown::text(std::string_view field) const {
  if (std::optional<std::string> found = part(field).try_text()) return std::move(*found);
  throw NoValue();
}

std::string Shown::optional_text(std::string_view before, std::string_view field) const {
  return is_null(field) ? "" : std::string(before) + text(field);
}

}  // namespace vmcore::display

namespace vmcore {

std::optional<std::string> display_text(const Object& object, std::size_t most) {
  return display::Shown(object, most, 0).try_text();
}

}  // namespace vmcore
