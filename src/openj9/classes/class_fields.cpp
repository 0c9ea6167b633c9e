#include "openj9/classes/class_fields.hpp"

#include <algorithm>

#include "openj9/classes/class_reader.hpp"
#include "openj9/limits.hpp"
#include "openj9/objects.hpp"
#include "openj9/pointers.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {
namespace {

FieldSize field_size_of(JavaKind kind) {
  if (kind == JavaKind::reference) return FieldSize::reference;
  return size_of(kind) == kWord ? FieldSize::wide : FieldSize::single;
}

}  // namespace

ClassFields::ClassFields(const Vm& vm)
    : vm_(vm), fields_(vm.capability("fields")), lists_(vm.classes().size()) {
  for (const char* flag : {"J9BuildFlags::J9VM_OPT_VALHALLA_VALUE_TYPES",
                           "J9BuildFlags::J9VM_OPT_VALHALLA_COMPACT_LAYOUTS"}) {
    if (!fields_.has(flag) || fields_.constant(flag) == 0) continue;
    vm.findings().add({FindingKind::unknown_layout, Severity::inconclusive, Address(),
                       "this VM is built with value types, so fields' offsets may be wrong"});
  }
}

const std::vector<JavaField>& ClassFields::of(const JavaClass& java_class) const {
  return lists_.at(java_class.id).get([&] {
    return std::make_unique<std::vector<JavaField>>(read(java_class));
  });
}

std::vector<JavaField> ClassFields::read(const JavaClass& java_class) const {
  if (java_class.is_array) return {};
  const StructPtr rom = vm_.at(java_class.address).follow(fields_.member("J9Class::romClass"));
  std::vector<JavaField> fields = read_shapes(rom);
  place_statics(rom, fields);
  if (!std::ranges::all_of(fields, &JavaField::is_static))
    place_instance_fields(java_class, fields);
  return fields;
}

bool ClassFields::has_modifier(const StructPtr& shape, std::string_view flag) const {
  return (shape.integer(fields_.member("J9ROMFieldShape::modifiers")) & fields_.constant(flag)) !=
         0;
}

std::string ClassFields::text_at(const StructPtr& owner, std::string_view relative_pointer) const {
  return read_utf8(follow_relative(owner, fields_.member(relative_pointer)),
                   fields_.member("J9UTF8::length"));
}

std::vector<JavaField> ClassFields::read_shapes(const StructPtr& rom) const {
  const std::uint64_t count =
      checked_count(rom.integer(fields_.member("J9ROMClass::romFieldCount")),
                    J9Limits::kClassFileEntries, rom.address(), "the number of fields");
  std::vector<JavaField> fields;
  std::uint64_t text_bytes = 0;
  for (StructPtr shape = follow_relative(rom, fields_.member("J9ROMClass::romFields"));
       fields.size() < count; shape = shape_after(shape)) {
    const StructPtr names = shape.embedded(fields_.member("J9ROMFieldShape::nameAndSignature"));
    const std::string descriptor = text_at(names, "J9ROMNameAndSignature::signature");
    const JavaField& field = fields.emplace_back(
        JavaField{.name = text_at(names, "J9ROMNameAndSignature::name"),
                  .type = type_of_descriptor(descriptor),
                  .kind = kind_of_descriptor(descriptor),
                  .is_static = has_modifier(shape, "J9JavaAccessFlags::J9AccStatic")});
    text_bytes += field.name.size() + field.type.size();
    if (field.name.empty() || field.type.empty() || text_bytes > J9Limits::kTextBytes) {
      throw CorruptData(shape.address(),
                        fmt::format("no field is described at {}", shape.address()));
    }
  }
  return fields;
}

/// A shape is followed by its initial value, generic signature and annotations, if it has them.
StructPtr ClassFields::shape_after(const StructPtr& shape) const {
  constexpr std::uint64_t kUnit = sizeof(std::uint32_t);
  Address next = shape.address() + fields_.size_of("J9ROMFieldShape");
  if (has_modifier(shape, "J9FieldFlags::J9FieldFlagConstant")) {
    next += has_modifier(shape, "J9FieldFlags::J9FieldSizeDouble") ? kWord : kUnit;
  }
  if (has_modifier(shape, "J9FieldFlags::J9FieldFlagHasGenericSignature")) next += kUnit;
  for (const char* flag : {"J9FieldFlags::J9FieldFlagHasFieldAnnotations",
                           "J9FieldFlags::J9FieldFlagHasTypeAnnotations"}) {
    if (has_modifier(shape, flag)) {
      next += kUnit + align_up(vm_.memory().read<std::uint32_t>(next), kUnit);
    }
  }
  return vm_.at(next);
}

/// Every static has a word: first the references, then the singles, then the wide ones.
void ClassFields::place_statics(const StructPtr& rom, std::vector<JavaField>& fields) const {
  std::uint32_t offset = 0;
  for (const auto& [size, count] :
       {std::pair{FieldSize::reference, "J9ROMClass::objectStaticCount"},
        std::pair{FieldSize::single, "J9ROMClass::singleScalarStaticCount"},
        std::pair{FieldSize::wide, "J9ROMClass::doubleScalarStaticCount"}}) {
    const std::uint64_t end =
        offset + kWord * checked_count(rom.integer(fields_.member(count)),
                                       J9Limits::kClassFileEntries, rom.address(), count);
    for (JavaField& field : fields) {
      if (!field.is_static || field_size_of(field.kind) != size) continue;
      if (offset == end) {
        throw CorruptData(rom.address(),
                          fmt::format("{} leaves no room for {}", count, field.name));
      }
      field.offset = offset;
      offset += kWord;
    }
    offset = end;
  }
}

/// The fields that the VM adds to some classes for its own use.
std::vector<FieldSize> ClassFields::added_by_name(const StructPtr& rom) const {
  const std::string name = text_at(rom, "J9ROMClass::className");
  std::vector<FieldSize> added;
  ChainGuard guard("the list of hidden fields", J9Limits::kHiddenFields);
  for (StructPtr each = vm_.java_vm().follow(fields_.member("J9JavaVM::hiddenInstanceFields"));
       guard.visit(each.address());
       each = each.follow(fields_.member("J9HiddenInstanceField::next"))) {
    const StructPtr owner = each.follow(fields_.member("J9HiddenInstanceField::className"));
    if (owner && read_utf8(owner, fields_.member("J9UTF8::length")) != name) continue;
    const StructPtr shape = each.follow(fields_.member("J9HiddenInstanceField::shape"));
    if (has_modifier(shape, "J9FieldFlags::J9FieldFlagObject")) {
      added.push_back(FieldSize::reference);
    } else {
      added.push_back(has_modifier(shape, "J9FieldFlags::J9FieldSizeDouble") ? FieldSize::wide
                                                                             : FieldSize::single);
    }
  }
  return added;
}

/// The VM decides on a lock word and a finalizer's link by its options and the class's methods.
/// The class records the outcome, which is read here instead.
LayoutRequest ClassFields::surroundings_of(const JavaClass& java_class) const {
  constexpr std::uint64_t kLongestCacheLine = 4096;
  const auto has_offset = [&](const JavaClass* owner, std::string_view key) {
    return owner != nullptr && vm_.at(owner->address).integer(fields_.member(key)) > 0;
  };
  const StructPtr rom = vm_.at(java_class.address).follow(fields_.member("J9Class::romClass"));
  LayoutRequest request{.header_bytes = vm_.objects().header_bytes(),
                        .reference_bytes = vm_.reference_bytes(),
                        .hidden = added_by_name(rom)};
  const JavaClass* super = java_class.super;
  for (const char* key : {"J9Class::lockOffset", "J9Class::finalizeLinkOffset"}) {
    if (has_offset(&java_class, key) && !has_offset(super, key)) {
      request.hidden.push_back(request.reference_bytes == kWord ? FieldSize::wide
                                                                : FieldSize::single);
    }
  }
  // Object has a lock word, but a subclass that needs none takes over its room.
  const bool drops_lock = has_offset(super, "J9Class::lockOffset") && super->super == nullptr &&
                          !has_offset(&java_class, "J9Class::lockOffset");
  if (super != nullptr && super->fixed_bytes == kUnknownSize) {
    vm_.findings().add({FindingKind::unknown_layout, Severity::inconclusive, java_class.address,
                        fmt::format("the superclass of {} was redefined and has lost its size, so "
                                    "the fields' offsets may be wrong",
                                    java_class.name)});
  } else if (super != nullptr && !drops_lock) {
    request.inherited_bytes = super->fixed_bytes - request.header_bytes;
    const std::uint64_t gap =
        vm_.at(super->address).integer(fields_.member("J9Class::backfillOffset"));
    if (gap >= request.header_bytes && gap < super->fixed_bytes) {
      request.inherited_gap = gap - request.header_bytes;
    }
  }
  if (fields_.has("J9JavaVM::dCacheLineSize") &&
      (rom.integer(fields_.member("J9ROMClass::extraModifiers")) &
       fields_.constant("J9JavaAccessFlags::J9AccClassIsContended")) != 0) {
    request.cache_line =
        checked_count(vm_.java_vm().integer(fields_.member("J9JavaVM::dCacheLineSize")),
                      kLongestCacheLine, vm_.java_vm().address(), "the size of a cache line");
  }
  return request;
}

void ClassFields::place_instance_fields(const JavaClass& java_class,
                                        std::vector<JavaField>& fields) const {
  LayoutRequest request = surroundings_of(java_class);
  for (const JavaField& field : fields) {
    if (!field.is_static) request.declared.push_back(field_size_of(field.kind));
  }
  const InstanceLayout layout = lay_out_instance(request);
  auto offset = layout.offsets.begin();
  for (JavaField& field : fields) {
    if (!field.is_static) field.offset = request.header_bytes + *offset++;
  }
  const auto lacks_size = [](const JavaClass* each) {
    return each != nullptr && each->fixed_bytes == kUnknownSize;
  };
  if (lacks_size(&java_class) || lacks_size(java_class.super) ||
      request.header_bytes + layout.bytes == java_class.fixed_bytes) {
    return;
  }
  vm_.findings().add(
      {FindingKind::unknown_layout, Severity::inconclusive, java_class.address,
       fmt::format("the fields of {} add up to {} bytes, and the VM says {}, so their offsets "
                   "may be wrong",
                   java_class.name, request.header_bytes + layout.bytes, java_class.fixed_bytes)});
}

}  // namespace vmcore::openj9
