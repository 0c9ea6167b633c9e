#include "model/reference_maps.hpp"

#include <algorithm>

#include "model/reference_decoder.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore {

const ReferenceMap& ReferenceMaps::of(ClassId id) const {
  return maps_[id].get(
      [&] { return std::make_unique<ReferenceMap>(build(runtime_.classes()[id])); });
}

ReferenceMap ReferenceMaps::build(const JavaClass& type) const {
  ReferenceMap map;
  findings_.attempt(fmt::format("class {}", type.name), [&] {
    if (const JavaClass* element = runtime_.class_reader().element_class(type)) {
      map.has_elements = true;
      map.first_element = {static_cast<std::uint32_t>(element_offset(type, 0)),
                           types_.id_of(element->id)};
    }
    for (const JavaField* field : instance_fields(runtime_, type)) {
      if (field->kind == JavaKind::reference &&
          field->offset + runtime_.object_reader().reference_bytes() <= type.fixed_bytes) {
        map.fields.push_back({field->offset, types_.expected_by(type, *field)});
      }
    }
  });
  std::ranges::sort(map.fields, {}, &ReferenceMap::Field::offset);
  return map;
}

}  // namespace vmcore
