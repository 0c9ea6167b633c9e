#include "native_image/fields/declaration.hpp"

#include <algorithm>

namespace vmcore::native_image {
namespace {

struct JdkClass {
  std::string_view name;
  int since;
  std::string_view fields;
};

constexpr auto kJdkClasses = std::to_array<JdkClass>({
#include "native_image/fields/jdk_fields.inc"
});

Declaration parse_fields(std::string_view words, bool with_optional) {
  Declaration fields;
  while (!words.empty()) {
    std::string_view word = words.substr(0, words.find(' '));
    words.remove_prefix(std::min(word.size() + 1, words.size()));
    if (word.starts_with('?') && !with_optional) continue;
    if (word.starts_with('?')) word.remove_prefix(1);
    const std::size_t colon = word.find(':');
    const std::string_view descriptor =
        colon != std::string_view::npos ? word.substr(colon + 1) : "Ljava/lang/Object;";
    fields.push_back({std::string(word.substr(0, colon)), type_of_descriptor(descriptor),
                      kind_of_descriptor(descriptor)});
  }
  return fields;
}

}  // namespace

JavaField field_at_offset(std::uint32_t offset, JavaKind kind) {
  return {"at_" + std::to_string(offset),
          std::string(kind == JavaKind::reference ? "java.lang.Object" : name_of(kind)), kind,
          offset};
}

std::vector<Declaration> jdk_declarations(std::string_view class_name, int release) {
  std::vector<const JdkClass*> rows;
  for (const JdkClass& each : class_name.starts_with("java.")
                                  ? std::span<const JdkClass>(kJdkClasses)
                                  : std::span<const JdkClass>()) {
    if (each.name == class_name)
      rows.insert(each.since <= release ? rows.begin() : rows.end(), &each);
  }
  std::vector<Declaration> found;
  for (const JdkClass* row : rows) {
    found.push_back(parse_fields(row->fields, true));
    if (row->fields.find('?') != std::string_view::npos)
      found.push_back(parse_fields(row->fields, false));
  }
  return found;
}

}  // namespace vmcore::native_image
