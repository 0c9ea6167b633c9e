#include "model/collections/store.hpp"

namespace vmcore::collections {

Value Store::field(std::string_view name) const {
  const JavaField* found = find_instance_field(runtime(), *owner_, name);
  if (found == nullptr) fail(fmt::format("has no field {}", name));
  return object_.field(*found);
}

std::optional<Object> Store::follow(std::string_view name) const {
  return Object::at(runtime(), field(name).address());
}

std::optional<Object> Store::array(std::string_view name) const {
  return reference_array(follow(name));
}

std::uint64_t Store::count(std::string_view name) const {
  const std::int64_t number = field(name).integer();
  if (number < 0) fail(fmt::format("has {} for its {}", number, name));
  return number;
}

Address Store::placeholder(std::string_view name) const {
  return static_value(runtime(), *owner_, name).value_or(Value{}).address();
}

void Store::fail(std::string_view what) const {
  throw CorruptData(object_.address(), fmt::format("the {} at {} {}", object_.java_class().name,
                                                   object_.address(), what));
}

std::optional<Object> reference_array(const std::optional<Object>& object) {
  if (!object) return object;
  const JavaClass& type = object->java_class();
  if (type.is_array && type.element_kind == JavaKind::reference) return object;
  throw CorruptData(object->address(), fmt::format("a collection's array at {} is a {}",
                                                   object->address(), type.name));
}

std::optional<Object> SeenNodes::enter(const Runtime& runtime, Address node) {
  if (!node) return std::nullopt;
  const std::uint64_t word = node.value() / kWord;
  auto seen = pages_[word / kPageWords][word % kPageWords];
  if (seen) throw CorruptData(node, fmt::format("a collection leads to its node {} twice", node));
  seen = true;
  return Object(runtime, node);
}

}  // namespace vmcore::collections
