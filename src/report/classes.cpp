#include "vmcore/report/classes.hpp"

#include <map>
#include <utility>

#include "report/class_definition.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::report {
namespace {

std::string show_loader(Address loader) {
  return loader ? show(loader) : "boot";
}

bool has_instance_size(const JavaClass& type) {
  return !type.is_array && type.fixed_bytes != 0;
}

void write_class_members(JsonWriter& json, const JavaClass& java_class) {
  json.member("name", java_class.name);
  json.member("address", java_class.address);
  json.reference("loader", java_class.loader);
  write_class_name(json, "super", java_class.super);
  json.member("hidden", java_class.hidden);
}

struct LoadersOfClass {
  const JavaClass* java_class = nullptr;
  std::uint64_t loaders = 0;
  std::uint64_t classes = 0;
  Address example;
};

/// The classes that have too many loaders to list, by their id.
std::map<ClassId, LoadersOfClass> group_loaders(const LoaderList& list) {
  constexpr std::uint64_t kMany = 10;
  std::map<ClassId, LoadersOfClass> groups;
  for (const LoaderRow& row : list.loaders) {
    if (row.java_class == nullptr) continue;
    LoadersOfClass& group =
        groups.try_emplace(row.java_class->id, LoadersOfClass{row.java_class, 0, 0, row.address})
            .first->second;
    ++group.loaders;
    group.classes += row.classes;
  }
  std::erase_if(groups, [&](const auto& each) { return each.second.loaders < kMany; });
  return groups;
}

void write_class_detail(TextWriter& text, const ClassDetail& detail) {
  const JavaClass& type = *detail.java_class;
  text.line("class {}{}", type.name, type.super != nullptr ? " extends " + type.super->name : "");
  text.line("  at {}, loader {}{}", type.address, show_loader(type.loader),
            has_instance_size(type) ? fmt::format(", {} bytes an instance", type.fixed_bytes) : "");
  if (detail.source) text.line("  from {}", *detail.source);
  write_state(text, detail);

  Table fields("><<");
  for (const JavaField& field : detail.fields) {
    if (!field.is_static)
      fields.row(
          {fmt::format("+{}", field.offset), field.type, show_name(field.name, field.inferred)});
  }
  if (detail.fields.size() > detail.statics.size()) text.line("Instance fields");
  fields.write(text, 2);
  if (!detail.statics.empty()) text.line("Statics");
  write_values(text, detail.statics, 2);

  Table slots("<<<");
  for (const DescribedSlot& slot : detail.slots) {
    slots.row(
        {std::string(name_of(slot.state)), slot.name, show_reference(slot.referent, slot.target)});
  }
  if (!detail.slots.empty()) text.line("References held");
  slots.write(text, 2);
  write_methods(text, detail);
}

}  // namespace

void write_text(TextWriter& text, const ClassList& list, std::uint64_t top) {
  Table table("<<<");
  table.row({"address", "loader", "name"});
  for (const JavaClass* each : first_of(list.classes, top)) {
    table.row({show(each->address), show_loader(each->loader), each->name});
  }
  if (!list.classes.empty()) table.write(text);
  text.omitted(top, list.classes.size());
  text.line("{}", counted(list.classes.size(), "class", "classes"));
}

void write_json(JsonWriter& json, const ClassList& list, std::uint64_t top) {
  json.objects("classes", first_of(list.classes, top),
               [&](const JavaClass* each) { write_class_members(json, *each); });
}

void write_text(TextWriter& text, const DuplicateClasses& list, std::uint64_t top) {
  if (list.classes.empty()) text.line("No class was loaded from more than one source.");
  std::string_view name;
  for (const auto& [each, source] : first_of(list.classes, top)) {
    if (std::exchange(name, each->name) != each->name) text.line("{}", name);
    text.line("  loader {} from {}", show_loader(each->loader),
              source.value_or(each->loader ? "no recorded source" : "the boot class path"));
  }
  text.omitted(top, list.classes.size());
}

void write_json(JsonWriter& json, const DuplicateClasses& list, std::uint64_t top) {
  json.objects("classes", first_of(list.classes, top), [&](const SourcedClass& each) {
    write_class_members(json, *each.java_class);
    json.member("source", each.source);
  });
}

void write_text(TextWriter& text, const LoaderList& list, std::uint64_t top) {
  constexpr std::size_t kShownCharacters = 60;
  Table table("<><<<");
  table.row({"loader", "classes", "parent", "class"});
  const std::map<ClassId, LoadersOfClass> groups = group_loaders(list);
  std::vector<LoaderRow> single = list.loaders;
  std::erase_if(single, [&](const LoaderRow& row) {
    return row.java_class != nullptr && groups.contains(row.java_class->id);
  });
  for (const LoaderRow& row : first_of(single, top)) {
    table.row({show_loader(row.address), with_commas(row.classes),
               row.address ? show_loader(row.parent) : "",
               row.java_class != nullptr ? row.java_class->name : "",
               row.name ? quote(*row.name, kShownCharacters) : ""});
  }
  table.write(text);
  text.omitted(top, single.size());
  for (const auto& [id, group] : groups) {
    text.line("{} of type {} define {}; one is {}, and --json lists all",
              counted(group.loaders, "loader"), group.java_class->name,
              counted(group.classes, "class", "classes"), group.example);
  }
}

void write_json(JsonWriter& json, const LoaderList& list, std::uint64_t top) {
  json.objects("loaders", first_of(list.loaders, top), [&](const LoaderRow& row) {
    json.reference("address", row.address);
    write_class_name(json, "class", row.java_class);
    json.member("name", row.name);
    json.reference("parent", row.parent);
    json.member("classes", row.classes);
  });
  json.objects("groups", group_loaders(list), [&](const auto& each) {
    write_class_name(json, "class", each.second.java_class);
    json.member("loaders", each.second.loaders);
    json.member("classes", each.second.classes);
  });
}

void write_text(TextWriter& text, const ClassDetails& details, std::uint64_t top) {
  for (const ClassDetail& detail : first_of(details.classes, top)) {
    if (&detail != details.classes.data()) text.blank();
    write_class_detail(text, detail);
  }
  text.omitted(top, details.classes.size());
}

void write_json(JsonWriter& json, const ClassDetails& details, std::uint64_t top) {
  json.objects("classes", first_of(details.classes, top), [&](const ClassDetail& detail) {
    const JavaClass& type = *detail.java_class;
    write_class_members(json, type);
    json.reference("mirror", type.mirror);
    json.member("source", detail.source);
    write_definition(json, detail);
    json.member("instance_bytes",
                has_instance_size(type) ? std::optional(type.fixed_bytes) : std::nullopt);
    json.objects("fields", detail.fields, [&](const JavaField& field) {
      json.member("name", field.name);
      json.member("type", field.type);
      json.member("offset", field.offset);
      json.member("static", field.is_static);
      if (field.inferred) json.member("inferred", true);
    });
    json.objects("statics", detail.statics,
                 [&](const NamedValue& value) { write_value_members(json, value); });
    json.objects("slots", detail.slots, [&](const DescribedSlot& slot) {
      json.member("state", name_of(slot.state));
      json.member("name", slot.name);
      json.member("address", slot.address);
      json.reference("referent", slot.referent);
      write_class_name(json, "class", slot.target.java_class);
      json.member("text", slot.target.text);
    });
  });
}

}  // namespace vmcore::report
