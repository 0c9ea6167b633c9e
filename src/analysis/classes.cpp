#include "vmcore/analysis/classes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "vmcore/base/names.hpp"
#include "vmcore/model/class_iterator.hpp"
#include "vmcore/model/display.hpp"
#include "vmcore/model/field_path.hpp"

namespace vmcore {
namespace {

/// Nothing if a reference on the way is null, or this JDK lacks a field.
std::optional<Object> follow_fields(std::optional<Object> object,
                                    std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names)
    object = object && object->has_field(name) ? object->follow(name) : std::nullopt;
  return object;
}

void add_definition(const Runtime& runtime, bool with_bytecodes, ClassDetail& detail) {
  const std::unique_ptr<ClassFileReader> reader = runtime.class_file_reader();
  detail.state = reader->state_of(*detail.java_class);
  if (!with_bytecodes) return;
  ClassFile file = reader->class_file_of(*detail.java_class);
  detail.pool = std::move(file.pool);
  for (const ClassMember& method : file.methods)
    detail.code.push_back(list_bytecodes(method.code, *detail.pool));
}

}  // namespace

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

std::optional<std::string> source_of(const Runtime& runtime, const JavaClass& java_class) {
  // A hidden class has the protection domain of the class that made it.
  if (java_class.is_array || java_class.hidden) return std::nullopt;
  const std::optional<Object> mirror = Object::at(runtime, java_class.mirror);
  for (const char* domain : {"protectionDomain", "protection_domain"}) {
    if (const auto location = follow_fields(mirror, {domain, "codesource", "location"}))
      return display_text(*location);
  }
  if (java_class.loader) return std::nullopt;
  const std::optional<Object> module = follow_fields(mirror, {"module", "name"});
  if (!module || java_class.name.find("$Proxy") != std::string::npos) return std::nullopt;
  return "jrt:/" + StringReader(runtime).text(*module, Limits::kValueCharacters);
}

std::optional<std::string> source_of(const Runtime& runtime, const JavaClass& java_class,
                                     Findings& findings) {
  std::optional<std::string> source;
  findings.attempt(fmt::format("the source of class {}", java_class.name),
                   [&] { source = source_of(runtime, java_class); });
  return source;
}

DuplicateClasses find_duplicate_classes(const Runtime& runtime, std::string_view glob,
                                        Findings& findings) {
  std::map<std::string_view, std::vector<SourcedClass>> by_name;
  for (const JavaClass* each : list_classes(runtime, glob).classes)
    by_name[each->name].push_back({each});
  DuplicateClasses duplicates;
  for (auto& [name, alike] : by_name) {
    if (alike.size() == 1) continue;
    std::set<std::optional<std::string>> sources;
    for (SourcedClass& each : alike)
      sources.insert(each.source = source_of(runtime, *each.java_class, findings));
    if (sources.size() > 1) std::ranges::move(alike, std::back_inserter(duplicates.classes));
  }
  return duplicates;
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

ClassDetails class_details(const Runtime& runtime, std::string_view name, Findings& findings,
                           bool with_bytecodes) {
  const Describer describer(runtime, findings);
  ClassDetails details;
  for (const JavaClass* java_class : chosen_classes(runtime, name)) {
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
    detail.source = source_of(runtime, *java_class, findings);
    if (!java_class->is_array && java_class->loaded &&
        (with_bytecodes || runtime.has(Part::class_files))) {
      findings.attempt(fmt::format("the methods of class {}", java_class->name),
                       [&] { add_definition(runtime, with_bytecodes, detail); });
    }
  }
  return details;
}

}  // namespace vmcore
