#include "openj9/vm.hpp"

#include "openj9/classes/class_fields.hpp"
#include "openj9/classes/class_segments.hpp"
#include "openj9/classes/class_slots.hpp"
#include "openj9/ddr/scalars.hpp"
#include "openj9/identity.hpp"
#include "openj9/objects.hpp"
#include "openj9/strings.hpp"

namespace vmcore::openj9 {

Vm::Vm(const Process& process, Address ras, FieldTable table, Manifest manifest, Findings& findings)
    : process_(process),
      findings_(findings),
      ras_(ras),
      manifest_(std::move(manifest)),
      table_(std::move(table)) {
  offer({.launch = this, .classes = this, .objects = this});
  manifest_.supplement(table_, findings);
  Findings met_again_by_the_readers;
  met_again_by_the_readers.attempt("the size of a reference", [&] {
    describe_reference_scalars(table_, compresses_references() ? 4 : kWord);
  });
}

Vm::~Vm() = default;

StructPtr Vm::java_vm() const {
  return ras().follow(capability("anchor").member("J9RAS::vm"));
}

bool Vm::compresses_references() const {
  const Capability fields = capability("reference_mode");
  const auto is_set = [&](std::string_view key) {
    return fields.has(key) && fields.constant(key) != 0;
  };
  if (!is_set("DDRAlgorithmVersions::MIXED_REFERENCE_MODE")) {
    return is_set("J9BuildFlags::J9VM_GC_COMPRESSED_POINTERS");
  }
  return (java_vm().integer(fields.member("J9JavaVM::extendedRuntimeFlags2")) &
          fields.constant("J9Consts::J9_EXTENDED_RUNTIME2_COMPRESS_OBJECT_REFERENCES")) != 0;
}

const VmInfo& Vm::vm() const {
  return info_.get([&] { return std::make_unique<VmInfo>(read_vm_info(*this)); });
}

CommandLine Vm::command_line() const {
  return read_command_line(*this);
}

std::vector<Setting> Vm::properties(Findings& findings) const {
  return read_properties(*this, findings);
}

const ClassTable& Vm::classes() const {
  return classes_.get([&] { return read_class_segments(*this); });
}

const std::vector<JavaField>& Vm::declared_fields(const JavaClass& java_class) const {
  return fields_.make(*this).of(java_class);
}

std::vector<Slot> Vm::class_slots(const JavaClass& java_class, SlotState state) const {
  return slots_.make(*this).of(java_class, state);
}

const JavaClass* Vm::class_of_mirror(Address mirror) const {
  const auto& mirrors = mirrors_.get([&] {
    auto index = std::make_unique<std::unordered_map<Address, const JavaClass*>>();
    for (const JavaClass& each : classes()) {
      if (each.loaded && each.mirror) index->emplace(each.mirror, &each);
    }
    return index;
  });
  const auto found = mirrors.find(mirror);
  return found != mirrors.end() ? found->second : nullptr;
}

std::vector<const JavaClass*> Vm::interfaces(const JavaClass& java_class) const {
  return read_interfaces(*this, java_class);
}

const JavaClass* Vm::element_class(const JavaClass& array) const {
  if (!array.is_array || array.element_kind != JavaKind::reference) return nullptr;
  const Member component = capability("hierarchy").member("J9ArrayClass::componentType");
  return classes().at(at(array.address).pointer(component));
}

const Objects& Vm::objects() const {
  return objects_.make(*this);
}

ReferenceFormat Vm::reference_format() const {
  return objects().format();
}

ObjectHeader Vm::read_header(Address object) const {
  return objects().header_of(object);
}

Value Vm::read_value(Address slot, JavaKind kind) const {
  if (kind == JavaKind::reference) return {kind, objects().in_heap_slot(slot).value()};
  return {kind, static_cast<std::uint64_t>(memory().integer(slot, size_of(kind), false))};
}

Value Vm::read_static(Address slot, JavaKind kind) const {
  if (kind == JavaKind::reference) return {kind, objects().in_root(slot).value()};
  return read_value(slot, kind);
}

Address Vm::elements_of(Address array, const JavaClass& /*type*/) const {
  return objects().elements_of(array);
}

std::optional<StringExtent> Vm::string_extent(Address string) const {
  return strings_.make(*this).extent_of(string);
}

}  // namespace vmcore::openj9
