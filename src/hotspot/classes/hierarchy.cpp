#include "hotspot/classes/hierarchy.hpp"

#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {

Hierarchy::Hierarchy(const Vm& vm) : vm_(vm) {
  const Capability fields = vm.capability("hierarchy");
  interfaces_ = fields.member("InstanceKlass::_transitive_interfaces");
  array_length_ = fields.member("Array<Klass*>::_length");
  array_data_ = fields.member("Array<Klass*>::_data");
  element_class_ = fields.member("ObjArrayKlass::_element_klass");
  check_offset_ = fields.member("Klass::_super_check_offset");
  secondary_cache_ = fields.member("Klass::_secondary_super_cache");
}

const JavaClass& Hierarchy::known_class(Address klass, const JavaClass& user) const {
  if (const JavaClass* found = vm_.classes().at(klass)) return *found;
  throw CorruptData(user.address,
                    fmt::format("class {} refers to {}, which is no class", user.name, klass));
}

std::vector<const JavaClass*> Hierarchy::interfaces(const JavaClass& java_class) const {
  constexpr std::uint64_t kMostInterfaces = 1U << 16;
  if (java_class.is_array) return {};
  const StructPtr array = vm_.at(java_class.address).follow(interfaces_);
  std::vector<const JavaClass*> found(checked_count(array.integer(array_length_), kMostInterfaces,
                                                    array.address(), "the number of interfaces"));
  for (std::size_t i = 0; i < found.size(); ++i) {
    found[i] = &known_class(array.embedded(array_data_).follow_element(i).address(), java_class);
  }
  return found;
}

const JavaClass* Hierarchy::element_class(const JavaClass& array) const {
  if (!array.is_array || array.element_kind != JavaKind::reference) return nullptr;
  return &known_class(vm_.at(array.address).pointer(element_class_), array);
}

void Hierarchy::check_mirror(const JavaClass& java_class, Findings& findings) const {
  const JavaClass& type = *vm_.read_header(java_class.mirror).java_class;
  const JavaClass* back =
      type.name == "java.lang.Class" ? vm_.class_of_mirror(java_class.mirror) : nullptr;
  if (back == &java_class) return;
  findings.add({FindingKind::bad_mirror, Severity::corrupt, java_class.mirror,
                fmt::format("the mirror of class {}, the {} at {}, stands for {}", java_class.name,
                            type.name, java_class.mirror,
                            back != nullptr ? "class " + back->name : "no class")});
}

void Hierarchy::check_superclass(const JavaClass& java_class, Findings& findings) const {
  if (java_class.is_array) return;
  const JavaClass* super = java_class.super;
  bool agrees = java_class.name == "java.lang.Object";
  if (super != nullptr) {
    // A class also lists its first few ancestors, each at the offset that the ancestor names.
    const auto listed_at =
        static_cast<std::uint64_t>(vm_.at(super->address).integer(check_offset_));
    const auto own_place =
        static_cast<std::uint64_t>(vm_.at(java_class.address).integer(check_offset_));
    agrees = !super->is_array && super->fixed_bytes <= java_class.fixed_bytes &&
             (listed_at == secondary_cache_.offset ||
              vm_.at(java_class.address).pointer({listed_at}) == super->address) &&
             (own_place == secondary_cache_.offset || own_place == listed_at + kWord);
  }
  if (agrees) return;
  findings.add({FindingKind::bad_superclass, Severity::corrupt, java_class.address,
                fmt::format("class {} at {} has {} as its superclass, which its array of primary "
                            "supertypes contradicts",
                            java_class.name, java_class.address,
                            super != nullptr ? super->name : "no known class")});
}

void Hierarchy::check(const JavaClass& java_class, Findings& findings) const {
  findings.attempt(fmt::format("class {}", java_class.name), [&] {
    check_superclass(java_class, findings);
    interfaces(java_class);
    element_class(java_class);
  });
  // An unreadable mirror is reported with the class's other slots.
  Findings reported_with_slots;
  reported_with_slots.attempt("a mirror", [&] { check_mirror(java_class, findings); });
}

}  // namespace vmcore::hotspot
