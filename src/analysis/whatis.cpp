#include "vmcore/analysis/whatis.hpp"

#include <algorithm>

#include "analysis/place_finder.hpp"
#include "model/reference_decoder.hpp"

namespace vmcore {

std::optional<std::string> field_at(const Object& object, std::uint64_t offset) {
  const Runtime& runtime = object.runtime();
  const JavaClass& type = object.java_class();
  if (type.is_array) {
    std::uint64_t before = 0;
    for (const AddressRange range : object.element_ranges(0, object.length())) {
      if (const Address place = object.address() + offset; range.contains(place))
        return fmt::format("[{}]", (before + (place - range.begin)) / type.element_bytes);
      before += range.size();
    }
    return std::nullopt;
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
