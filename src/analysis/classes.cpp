#include "vmcore/analysis/classes.hpp"

#include <algorithm>
#include <map>

#include "vmcore/base/names.hpp"
#include "vmcore/model/class_iterator.hpp"

namespace vmcore {

ClassList list_classes(const Runtime& runtime, std::string_view glob) {
  ClassList list;
  std::string dotted(glob);
  std::ranges::replace(dotted, '/', '.');
  for (const JavaClass& each : runtime.classes()) {
    if (each.loaded && (matches_glob(glob, each.name) || matches_glob(dotted, each.name))) {
      list.classes.push_back(&each);
    }
  }
  std::ranges::stable_sort(list.classes, {}, &JavaClass::name);
  return list;
}

LoaderList list_loaders(const Runtime& runtime, Findings& findings) {
  std::map<Address, std::uint64_t> counts;
  for (const Address loader : runtime.classes().loaders()) counts[loader] = 0;
  for (const JavaClass& each : runtime.classes()) counts[each.loader] += each.loaded ? 1 : 0;

  const Describer describer(runtime, findings);
  LoaderList list;
  // A parent that has defined no class is known only through its children.
  std::vector<Address> pending;
  pending.reserve(counts.size());
  for (const auto& [address, count] : counts) pending.push_back(address);
  while (!pending.empty()) {
    LoaderRow row{.address = pending.back(), .classes = counts[pending.back()]};
    pending.pop_back();
    findings.attempt("a class loader", [&] {
      const std::optional<Object> loader = Object::at(runtime, row.address);
      if (!loader) return;
      row.java_class = &loader->java_class();
      row.parent = loader_field(*loader, "parent");
      row.name = describer.referent(loader_field(*loader, "name"), "a loader's name").text;
      if (counts.try_emplace(row.parent, 0).second) pending.push_back(row.parent);
    });
    list.loaders.push_back(std::move(row));
  }
  std::ranges::sort(list.loaders, {}, [](const LoaderRow& row) {
    return std::tuple(static_cast<bool>(row.address), ~row.classes, row.address);
  });
  return list;
}

ClassDetails class_details(const Runtime& runtime, std::string_view name, Findings& findings) {
  const Describer describer(runtime, findings);
  ClassDetails details;
  for (const JavaClass* java_class : runtime.classes().named(name)) {
    ClassDetail& detail = details.classes.emplace_back(ClassDetail{java_class});
    findings.attempt(fmt::format("the fields of class {}", java_class->name), [&] {
      std::ranges::copy_if(runtime.class_reader().declared_fields(*java_class),
                           std::back_inserter(detail.fields),
                           [](const JavaField& field) { return !field.injected; });
    });
    for (const JavaField& field : detail.fields) {
      if (!field.is_static) continue;
      detail.statics.push_back(describer.read(
          field.name, field.type, [&] { return static_value(runtime, *java_class, field); }));
    }
    for (const Slot& slot : readable_slots(runtime, *java_class, findings)) {
      detail.slots.push_back({slot, describer.referent(slot.referent, slot.name)});
    }
  }
  return details;
}

}  // namespace vmcore
