#include "openj9/roots/class_links.hpp"

#include "openj9/classes/class_slots.hpp"
#include "vmcore/model/class_iterator.hpp"

namespace vmcore::openj9 {

ClassLinks::ClassLinks(const Vm& vm)
    : vm_(vm), fields_(vm.capability("class_roots")), is_permanent_(vm.classes().size()) {
  const auto vm_loader = [&](std::string_view key) {
    return fields_.has(key) ? vm.java_vm().pointer(fields_.member(key)) : Address();
  };
  const std::array permanent{vm_loader("J9JavaVM::systemClassLoader"),
                             vm_loader("J9JavaVM::extensionClassLoader"),
                             vm_loader("J9JavaVM::applicationClassLoader")};
  const Address anonymous = vm_loader("J9JavaVM::anonClassLoader");
  const bool unloads =
      vm.gc_extensions().integer(fields_.member("MM_GCExtensions::dynamicClassUnloading")) !=
      fields_.constant("MM_GCExtensions__DynamicClassUnloading::DYNAMIC_CLASS_UNLOADING_NEVER");
  const Member loader_field = fields_.member("J9Class::classLoader");
  for (const JavaClass& each : vm.classes()) {
    if (!each.mirror) continue;
    by_mirror_.emplace(each.mirror, &each);
    const Address loader = vm.at(each.address).pointer(loader_field);
    is_permanent_[each.id] = !unloads || std::ranges::count(permanent, loader) != 0;
    // An anonymous class lives for as long as it is used, whatever becomes of the others.
    if (loader != anonymous && each.loader) by_loader_[each.loader].push_back(&each);
  }
}

void ClassLinks::add_roots(std::vector<Root>& roots) const {
  for (const JavaClass& each : vm_.classes()) {
    if (is_permanent(each)) roots.push_back({RootKind::system_class, each.mirror, {}, each.name});
  }
}

void ClassLinks::add_class_links(const JavaClass& java_class,
                                 std::vector<HiddenLink>& links) const {
  const auto add = [&](const JavaClass* other, const char* name) {
    if (other != nullptr && other != &java_class && other->mirror && !is_permanent(*other))
      links.push_back({HiddenLink::Kind::class_slot, other->mirror, {}, name});
  };
  if (java_class.loader)
    links.push_back({HiddenLink::Kind::loader, java_class.loader, {}, "loader"});
  add(java_class.super, "superclass");
  add(vm_.element_class(java_class), "element class");
  add(vm_.classes().at(vm_.at(java_class.address).pointer(fields_.member("J9Class::arrayClass"))),
      "array class");
  if (java_class.is_array) return;
  for (const JavaClass* each : vm_.interfaces(java_class)) add(each, "interface");
  for (const JavaClass* each : vm_.slots().resolved_classes(java_class)) {
    if (each->hidden || each->loader != java_class.loader) add(each, "resolved class");
  }
}

void ClassLinks::add_mirror_links(Address mirror, std::vector<HiddenLink>& links,
                                  Findings& findings) const {
  for (auto [each, end] = by_mirror_.equal_range(mirror); each != end; ++each) {
    const JavaClass& java_class = *each->second;
    for (Slot& slot : readable_slots(vm_, java_class, findings)) {
      if (!slot.referent || slot.referent == mirror) continue;
      const auto kind = slot.state == SlotState::statics         ? HiddenLink::Kind::static_field
                        : slot.state == SlotState::constant_pool ? HiddenLink::Kind::constant_pool
                                                                 : HiddenLink::Kind::class_slot;
      links.push_back(
          {kind, slot.referent, slot.address,
           kind == HiddenLink::Kind::constant_pool ? "constant pool" : std::move(slot.name)});
    }
    findings.attempt("what a class holds", [&] { add_class_links(java_class, links); });
  }
}

void ClassLinks::add_loader_links(Address loader, std::vector<HiddenLink>& links) const {
  const auto found = by_loader_.find(loader);
  if (found == by_loader_.end()) return;
  for (const JavaClass* each : found->second)
    links.push_back({HiddenLink::Kind::loader, each->mirror, {}, "class"});
}

}  // namespace vmcore::openj9
