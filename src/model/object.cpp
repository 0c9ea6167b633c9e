#include "vmcore/model/object.hpp"

namespace vmcore {

std::optional<Object> Object::at(const Runtime& runtime, Address address) {
  return address ? std::optional(Object(runtime, address)) : std::nullopt;
}

std::optional<Object> Object::as(std::string_view class_name) const {
  Object view = *this;
  const JavaClass*& type = view.header_.java_class;
  while (type != nullptr && type->name != class_name) type = type->super;
  return type != nullptr ? std::optional(view) : std::nullopt;
}

bool Object::has_field(std::string_view name) const {
  return find_instance_field(*runtime_, java_class(), name) != nullptr;
}

Value Object::field(const JavaField& field) const {
  if (field.offset >= bytes()) {
    throw CorruptData(address_, fmt::format("field {} lies outside the {} at {}", field.name,
                                            java_class().name, address_));
  }
  return runtime_->object_reader().read_value(address_ + field.offset, field.kind);
}

Value Object::field(std::string_view name) const {
  const JavaField* found = find_instance_field(*runtime_, java_class(), name);
  if (found == nullptr && java_class().may_lack_field_names) {
    throw MissingName(address_, fmt::format("the image does not say which field of {} is {}",
                                            java_class().name, name));
  }
  if (found == nullptr) {
    throw CorruptData(
        address_, fmt::format("the {} at {} has no field {}", java_class().name, address_, name));
  }
  return field(*found);
}

std::optional<Object> Object::follow(std::string_view name) const {
  return at(*runtime_, field(name).address());
}

Address Object::element_address(std::uint32_t index) const {
  return runtime_->object_reader().elements_from(address_, java_class(), index).start;
}

std::vector<AddressRange> Object::element_ranges(std::uint64_t first, std::uint64_t count) const {
  std::vector<AddressRange> ranges;
  while (count != 0) {
    const ElementRun run = runtime_->object_reader().elements_from(address_, java_class(), first);
    const std::uint64_t taken = std::min(run.count, count);
    ranges.push_back({run.start, run.start + taken * java_class().element_bytes});
    first += taken;
    count -= taken;
  }
  return ranges;
}

Bytes Object::element_bytes(std::uint64_t first, std::uint64_t count,
                            std::vector<std::uint8_t>& scratch) const {
  const AddressSpace& memory = runtime_->memory();
  const ElementRun run = runtime_->object_reader().elements_from(address_, java_class(), first);
  if (count <= run.count)
    return memory.bytes(run.start, count * java_class().element_bytes, scratch);
  std::vector<std::uint8_t> of_range;
  scratch.clear();
  for (const AddressRange range : element_ranges(first, count)) {
    const Bytes bytes = memory.bytes(range.begin, range.size(), of_range);
    scratch.insert(scratch.end(), bytes.begin(), bytes.end());
  }
  return scratch;
}

Value Object::element(std::uint32_t index) const {
  if (index >= length()) {
    throw CorruptData(address_, fmt::format("the {} at {} has no element {}", java_class().name,
                                            address_, index));
  }
  return runtime_->object_reader().read_value(element_address(index), java_class().element_kind);
}

bool is_mirror_type(const JavaClass& type) {
  return type.name == "java.lang.Class";
}

const JavaClass* mirrored_class(const Runtime& runtime, Address object, const JavaClass& type) {
  return is_mirror_type(type) ? runtime.class_reader().class_of_mirror(object) : nullptr;
}

Address loader_field(const Object& loader, std::string_view name) {
  const Runtime& runtime = loader.runtime();
  const JavaClass* base = &loader.java_class();
  while (base != nullptr && base->name != "java.lang.ClassLoader") base = base->super;
  if (base == nullptr) {
    throw CorruptData(loader.address(), fmt::format("{} is a {}, not a ClassLoader",
                                                    loader.address(), loader.java_class().name));
  }
  const JavaField* field = find_instance_field(runtime, *base, name);
  return field != nullptr ? loader.field(*field).address() : Address();
}

const JavaField* find_instance_field(const Runtime& runtime, const JavaClass& java_class,
                                     std::string_view name) {
  for (const JavaClass* owner = &java_class; owner != nullptr; owner = owner->super) {
    for (const JavaField& field : runtime.class_reader().declared_fields(*owner)) {
      if (!field.is_static && field.name == name) return &field;
    }
  }
  return nullptr;
}

std::vector<const JavaField*> instance_fields(const Runtime& runtime, const JavaClass& java_class) {
  std::vector<const JavaClass*> owners;
  for (const JavaClass* owner = &java_class; owner != nullptr; owner = owner->super) {
    owners.push_back(owner);
  }
  std::vector<const JavaField*> fields;
  for (; !owners.empty(); owners.pop_back()) {
    for (const JavaField& field : runtime.class_reader().declared_fields(*owners.back())) {
      if (!field.is_static) fields.push_back(&field);
    }
  }
  return fields;
}

Value static_value(const Runtime& runtime, const JavaClass& java_class, const JavaField& field) {
  if (!java_class.statics_base) {
    throw MissingMemory(java_class.address,
                        fmt::format("class {} has no storage for statics yet", java_class.name));
  }
  return runtime.object_reader().read_static(java_class.statics_base + field.offset, field.kind);
}

std::optional<Value> static_value(const Runtime& runtime, const JavaClass& java_class,
                                  std::string_view name) {
  for (const JavaField& field : runtime.class_reader().declared_fields(java_class)) {
    if (field.is_static && field.name == name) return static_value(runtime, java_class, field);
  }
  return std::nullopt;
}

}  // namespace vmcore
