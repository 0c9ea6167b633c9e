#include "vmcore/analysis/whatis.hpp"

#include <algorithm>

#include "analysis/place_finder.hpp"
#include "model/reference_decoder.hpp"

namespace vmcore {

std::optional<std::string> field_at(const Object& object, std::uint64_t offset) {
  const Runtime& runtime = object.runtime();
  const JavaClass& type = object.java_class();
  if (type.is_array) {
    const std::optional<std::uint64_t> index = element_index(type, offset);
    if (!index || *index >= object.length()) return std::nullopt;
    return fmt::format("[{}]", *index);
  }
  const auto covers = [&](const JavaField& field) {
    return offset - field.offset < (field.kind == JavaKind::reference
                                        ? runtime.object_reader().reference_bytes()
                                        : size_of(field.kind));
  };
  for (const JavaField* field : instance_fields(runtime, type)) {
    if (covers(*field)) return field->name;
  }
  const JavaClass* owner = mirrored_class(runtime, object.address(), type);
  if (owner == nullptr || owner->statics_base != object.address()) return std::nullopt;
  for (const JavaField& field : runtime.class_reader().declared_fields(*owner)) {
    if (field.is_static && covers(field)) return fmt::format("{}.{}", owner->name, field.name);
  }
  return std::nullopt;
}

Place whatis(const Runtime& runtime, Address address, Findings& findings) {
  return PlaceFinder(runtime.process(), &runtime, {}, findings).find(address);
}

}  // namespace vmcore
