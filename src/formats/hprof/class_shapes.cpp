#include "formats/hprof/class_shapes.hpp"

namespace vmcore::hprof {
namespace {

/// Instances are copied by this shape with no further check, so it must fit in them.
void read_shape_fields(const Runtime& runtime, const JavaClass& type, ClassShape& shape) {
  // The format counts fields in 16 bits, and two more statics are made up.
  constexpr std::size_t kMostFields = UINT16_MAX - 2;
  const unsigned reference_bytes = runtime.object_reader().reference_bytes();
  ClassShape whole = shape;
  for (const JavaField& field : runtime.class_reader().declared_fields(type)) {
    if (field.injected) continue;
    (field.is_static ? whole.statics : whole.fields).push_back(&field);
    if (field.is_static) continue;
    const unsigned width =
        field.kind == JavaKind::reference ? reference_bytes : size_of(field.kind);
    whole.heap_bytes += width;
    whole.fields_end = std::max(whole.fields_end, std::uint64_t{field.offset} + width);
    whole.value_bytes += size_of(field.kind);
    if (field.offset == 0 || std::uint64_t{field.offset} + width > type.fixed_bytes ||
        whole.heap_bytes > type.fixed_bytes)
      throw CorruptData(type.address, fmt::format("field {} does not fit", field.name));
  }
  if (std::max(whole.fields.size(), whole.statics.size()) > kMostFields)
    throw CorruptData(type.address, "there are more than the format can hold");
  shape = std::move(whole);
}

void inherit_shape(const JavaClass& type, const ClassShape& super, ClassShape& shape) {
  if (super.fields_end > type.fixed_bytes)
    throw CorruptData(type.address, "it is larger than the class itself");
  shape.super = &super;
  shape.value_bytes = super.value_bytes;
  shape.heap_bytes = super.heap_bytes;
  shape.fields_end = super.fields_end;
}

}  // namespace

std::vector<ClassShape> shape_classes(const Runtime& runtime, const Contents& contents,
                                      Findings& findings) {
  const ClassTable& classes = runtime.classes();
  std::vector<ClassShape> shapes(classes.size());
  std::vector<const JavaClass*> pending;
  for (const JavaClass& each : classes) {
    const bool is_wanted = each.loaded && !contents.left_out.contains(each.mirror);
    if (!is_wanted && !contents.has_instances[each.id]) continue;
    for (const JavaClass* type = &each; type != nullptr && !shapes[type->id].id;
         type = type->super) {
      // A class whose mirror is lost still needs an id, and one that no object has.
      const bool has_mirror = contents.written.contains(type->mirror) &&
                              mirrored_class(runtime, type->mirror, findings) == type;
      shapes[type->id].id = has_mirror ? type->mirror : type->address;
      pending.push_back(type);
    }
    for (; !pending.empty(); pending.pop_back()) {
      const JavaClass& type = *pending.back();
      ClassShape& shape = shapes[type.id];
      // In the VM's dumps every array class extends Object.
      const JavaClass* super = type.super;
      while (type.is_array && super != nullptr && super->super != nullptr) super = super->super;
      if (super != nullptr) {
        findings.attempt(fmt::format("the superclass of {}", type.name),
                         [&] { inherit_shape(type, shapes[super->id], shape); });
      }
      findings.attempt(fmt::format("the fields of class {}", type.name),
                       [&] { read_shape_fields(runtime, type, shape); });
    }
  }
  return shapes;
}

}  // namespace vmcore::hprof
