#include "hotspot/class_files/class_attributes.hpp"

#include "hotspot/class_files/attribute_list.hpp"
#include "hotspot/class_files/pool_reader.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

/// Each inner class has four numbers. Two more at the end are the enclosing class and method.
void add_inner_classes(std::span<const std::uint16_t> numbers, AttributeList& attributes) {
  if (numbers.size() % 4 == 2 && numbers.end()[-2] != 0)
    attributes.add("EnclosingMethod", ClassBytes().u2(numbers.end()[-2]).u2(numbers.back()).bytes);
  if (numbers.size() < 4) return;
  ClassBytes out;
  out.u2(numbers.size() / 4);
  for (const std::uint16_t each : numbers.first(numbers.size() / 4 * 4)) out.u2(each);
  attributes.add("InnerClasses", out.bytes);
}

/// A RecordComponent, which no VM exports.
struct StoredComponent {
  Address annotations;
  Address type_annotations;
  std::uint16_t name;
  std::uint16_t descriptor;
  /// The generic signature, which in older VMs follows a count of attributes.
  std::array<std::uint16_t, 2> rest;

  std::uint16_t signature(const ConstantPool& pool) const {
    if (rest[1] != 0) return rest[1];
    const bool is_signature =
        rest[0] < pool.entries().size() && pool.entries()[rest[0]].text.ends_with(';');
    return is_signature ? rest[0] : 0;
  }
};

std::string record_attribute(const Vm& vm, Address components, ConstantPool& pool) {
  if (!components) return {};
  const std::vector<Address> each = vm.metadata().elements<Address>(components);
  ClassBytes out;
  out.u2(checked_count(std::ssize(each), UINT16_MAX, components, "the record's component count"));
  for (const Address address : each) {
    const auto component = vm.memory().read<StoredComponent>(address);
    AttributeList attributes(vm, pool);
    attributes.add_signature(component.signature(pool));
    attributes.add_annotations(component.annotations, component.type_annotations);
    out.u2(pool.expect(component.name, PoolTag::utf8))
        .u2(pool.expect(component.descriptor, PoolTag::utf8))
        .raw(encode(attributes.take()));
  }
  return out.bytes;
}

}  // namespace

std::uint16_t read_moved_number(const Capability& fields, const StructPtr& klass,
                                std::string_view name) {
  const std::string in_pool = fmt::format("ConstantPool::{}", name);
  return fields.has(in_pool) ? klass.follow(fields.member("InstanceKlass::_constants"))
                                   .integer(fields.member(in_pool))
                             : klass.integer(fields.member(fmt::format("InstanceKlass::{}", name)));
}

Address annotations_of(const Capability& fields, const StructPtr& klass, std::string_view key) {
  const StructPtr annotations = klass.follow(fields.member("InstanceKlass::_annotations"));
  return annotations ? annotations.pointer(fields.member(key)) : Address();
}

std::vector<Attribute> read_class_attributes(const Vm& vm, const Capability& fields,
                                             const StructPtr& klass, ClassFile& file) {
  // A VM that loaded a class of such a version has the fields for its attributes.
  constexpr int kVersionOfNests = 55;
  constexpr int kVersionOfRecordsAndSealing = 59;
  const auto pointer = [&](std::string_view key) { return klass.pointer(fields.member(key)); };
  const auto numbers = [&](std::string_view key) {
    return vm.metadata().elements<std::uint16_t>(pointer(key));
  };
  AttributeList attributes(vm, file.pool);
  attributes.add_signature(read_moved_number(fields, klass, "_generic_signature_index"));
  attributes.add_index("SourceFile", read_moved_number(fields, klass, "_source_file_name_index"),
                       PoolTag::utf8);
  if (const Address text = pointer("InstanceKlass::_source_debug_extension"))
    attributes.add("SourceDebugExtension", vm.memory().c_string(text));
  attributes.add_annotations(annotations_of(fields, klass, "Annotations::_class_annotations"),
                             annotations_of(fields, klass, "Annotations::_class_type_annotations"));
  if (file.major_version >= kVersionOfNests) {
    attributes.add_index("NestHost",
                         klass.integer(fields.member("InstanceKlass::_nest_host_index")),
                         PoolTag::class_name);
    attributes.add_classes("NestMembers", numbers("InstanceKlass::_nest_members"));
  }
  if (file.major_version >= kVersionOfRecordsAndSealing) {
    attributes.add_classes("PermittedSubclasses", numbers("InstanceKlass::_permitted_subclasses"));
    attributes.add("Record",
                   record_attribute(vm, pointer("InstanceKlass::_record_components"), file.pool));
  }
  attributes.add("BootstrapMethods",
                 read_bootstrap_methods(vm, fields, vm.at(pointer("InstanceKlass::_constants"))));
  add_inner_classes(numbers("InstanceKlass::_inner_classes"), attributes);
  return attributes.take();
}

}  // namespace vmcore::hotspot
