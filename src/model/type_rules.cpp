#include "model/type_rules.hpp"

#include <algorithm>

namespace vmcore {

TypeRules::TypeRules(const Runtime& runtime) : runtime_(runtime) {
  id_of("java.lang.Object");
  for (const JavaClass& each : runtime.classes()) class_types_.push_back(id_of(each.name));
}

TypeId TypeRules::id_of(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = ids_.try_emplace(name, names_.size());
  if (is_new) names_.push_back(name);
  return entry->second;
}

std::string TypeRules::name_of(TypeId type) const {
  const std::scoped_lock lock(mutex_);
  return names_.at(type);
}

TypeId TypeRules::expected_by(const JavaClass& owner, const JavaField& field) {
  const bool is_init_lock = owner.name == "java.lang.Class" && field.name == "componentType";
  return field.injected || field.inferred || is_init_lock ? kAnyObject : id_of(field.type);
}

bool TypeRules::is_instance_of(const JavaClass& actual, std::string_view expected) const {
  const JavaClass* type = &actual;
  while (type->name != expected && expected.starts_with('[')) {
    type = runtime_.class_reader().element_class(*type);
    expected.remove_prefix(1);
    if (type == nullptr) return false;
    if (expected.starts_with('L') && expected.ends_with(';'))
      expected = expected.substr(1, expected.size() - 2);
  }
  if (type->is_subclass_of(expected) || expected == "java.lang.Object") return true;
  if (type->is_array)
    return expected == "java.lang.Cloneable" || expected == "java.io.Serializable";
  const JavaClass* root = type;
  while (root->super != nullptr) root = root->super;
  const std::vector<const JavaClass*> interfaces = runtime_.class_reader().interfaces(*type);
  return root->name != "java.lang.Object" ||
         std::ranges::find(interfaces, expected, &JavaClass::name) != interfaces.end();
}

bool TypeRules::accepts(TypeId expected, ClassId actual) const {
  bool accepted = true;
  Findings reported_with_classes;
  reported_with_classes.attempt(
      "a type", [&] { accepted = is_instance_of(runtime_.classes()[actual], name_of(expected)); });
  return accepted;
}

}  // namespace vmcore
