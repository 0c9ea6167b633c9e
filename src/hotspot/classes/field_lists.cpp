#include "hotspot/classes/field_lists.hpp"

#include "hotspot/classes/metadata.hpp"

namespace vmcore::hotspot {

FieldLists::FieldLists(const Vm& vm) : vm_(vm), lists_(vm.classes().size()) {
  const Capability fields = vm.capability("fields");
  is_stream_ = fields.has("InstanceKlass::_fieldinfo_stream");
  records_ =
      fields.member(is_stream_ ? "InstanceKlass::_fieldinfo_stream" : "InstanceKlass::_fields");
}

const std::vector<JavaField>& FieldLists::of(const JavaClass& java_class) const {
  return lists_.at(java_class.id).get([&] {
    return std::make_unique<std::vector<JavaField>>(read(java_class));
  });
}

std::vector<FieldRecord> FieldLists::records_of(const JavaClass& java_class) const {
  const Address array = vm_.at(java_class.address).pointer(records_);
  std::vector<std::uint8_t> scratch;
  return is_stream_ ? read_field_stream(vm_.metadata().array(array, 1, scratch))
                    : read_field_array(vm_.metadata().array(array, 2, scratch));
}

std::vector<JavaField> FieldLists::read(const JavaClass& java_class) const {
  constexpr std::uint32_t kStatic = 8;
  if (java_class.is_array) return {};
  const Metadata& metadata = vm_.metadata();
  const Address array = vm_.at(java_class.address).pointer(records_);
  const StructPtr pool = metadata.constant_pool_of(java_class);
  std::vector<JavaField> fields;
  for (const FieldRecord& record : records_of(java_class)) {
    const auto text = [&](std::uint32_t index) {
      return record.injected ? metadata.vm_symbol(index) : metadata.pool_symbol(pool, index);
    };
    const std::string descriptor = text(record.signature_index);
    const JavaField& field = fields.emplace_back(JavaField{
        text(record.name_index), type_of_descriptor(descriptor), kind_of_descriptor(descriptor),
        record.offset, (record.access & kStatic) != 0, record.injected});
    if (!field.is_static && field.offset >= java_class.fixed_bytes) {
      throw CorruptData(array, fmt::format("field {} of class {} lies outside its instances",
                                           field.name, java_class.name));
    }
  }
  return fields;
}

}  // namespace vmcore::hotspot
