#include "vmcore/analysis/whatis.hpp"

#include <algorithm>

#include "model/reference_decoder.hpp"
#include "vmcore/elf/loaded_image.hpp"

namespace vmcore {
namespace {

void place_in_heap(const Runtime& runtime, Place& place, Findings& findings) {
  const Heap& heap = runtime.heap();
  if (const std::optional<HeapObject> found = heap.object_containing(place.address, findings)) {
    const Object object(runtime, found->address);
    place.kind = PlaceKind::object;
    place.object = object.address();
    place.java_class = &object.java_class();
    place.offset = place.address - object.address();
    findings.attempt("the object's fields", [&] { place.field = field_at(object, *place.offset); });
    const std::string what = fmt::format("the {} at {}", place.java_class->name, place.object);
    place.description = *place.offset == 0 ? fmt::format("the start of a {} of {} bytes",
                                                         place.java_class->name, object.bytes())
                                           : fmt::format("{} bytes into {}{}", *place.offset, what,
                                                         place.field ? ", in " + *place.field : "");
    return;
  }
  const auto region = std::ranges::upper_bound(heap.regions(), place.address, {}, &HeapRegion::end);
  place.kind = PlaceKind::heap;
  if (region == heap.regions().end() || place.address < region->start) {
    place.description = "in the Java heap, in a part that is reserved but not in use";
  } else {
    place.offset = place.address - region->start;
    place.description =
        fmt::format("in the Java heap's {} region at {}, {}", name_of(region->kind), region->start,
                    place.address < region->top ? "between objects" : "above its last object");
  }
}

/// Also finds a library's zero-filled data, which no file backs.
const Module* module_holding(const Process& process, Address address) {
  if (const Module* mapped = process.module_at(address)) return mapped;
  for (const Module& module : process.modules) {
    const auto image = elf::LoadedImage::of(process.memory, module);
    if (image && image->loaded_segments().back().range.contains(address)) return &module;
  }
  return nullptr;
}

}  // namespace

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
  Place place{.address = address, .presence = runtime.memory().presence(address)};
  if (runtime.gc().is_in_heap(address)) {
    place_in_heap(runtime, place, findings);
    return place;
  }
  std::optional<VmArea> area;
  findings.attempt("the VM's own memory", [&] { area = runtime.native_names().area_at(address); });
  if (area) {
    place.kind = area->kind;
    place.offset = address - area->range.begin;
    place.description =
        fmt::format("{} {}", *place.offset == 0 ? "the start of" : "in", area->description);
    place.java_class = runtime.classes().at(area->range.begin);
  } else if (const Module* module = module_holding(runtime.process(), address)) {
    place.kind = PlaceKind::module;
    place.module = module;
    place.offset = module->offset_of(address);
    place.description = fmt::format("in {}, at offset {:#x}", module->path, *place.offset);
  } else if (const Segment* segment = runtime.memory().segment_at(address)) {
    place.kind = PlaceKind::mapped;
    place.description = fmt::format("in native memory, in the mapping from {} to {}",
                                    segment->range.begin, segment->range.end);
  } else {
    place.kind = PlaceKind::unmapped;
    place.description = describe(Presence::unmapped);
  }
  return place;
}

}  // namespace vmcore
