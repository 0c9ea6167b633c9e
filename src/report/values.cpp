#include "vmcore/report/values.hpp"

namespace vmcore::report {

std::string show_primitive(Value value) {
  const std::string shown = show(value.datum());
  return value.kind == JavaKind::char16 ? fmt::format("'{}'", shown) : shown;
}

std::string show_reference(Address address, const Referent& referent) {
  constexpr std::size_t kShownCharacters = 120;
  if (!address) return "null";
  if (referent.text) return fmt::format("{} {}", address, quote(*referent.text, kShownCharacters));
  if (referent.boxed) {
    return fmt::format("{} {} {}", address, referent.java_class->name,
                       show_primitive(*referent.boxed));
  }
  if (referent.display) {
    return fmt::format("{} {} {}", address, referent.java_class->name,
                       quote(*referent.display, kShownCharacters));
  }
  return fmt::format("{} {}", address,
                     referent.java_class != nullptr ? referent.java_class->name : "<unreadable>");
}

std::string show_value(const NamedValue& value) {
  if (!value.value) return "<unreadable>";
  if (value.value->kind == JavaKind::reference)
    return show_reference(value.value->address(), value.referent);
  return show_primitive(*value.value);
}

std::string show_name(const std::string& name, bool is_inferred) {
  return is_inferred ? name + " (inferred)" : name;
}

void write_values(TextWriter& text, const std::vector<NamedValue>& values, std::size_t indent) {
  Table table("<<<");
  for (const NamedValue& value : values)
    table.row({value.type, show_name(value.name, value.inferred), "= " + show_value(value)});
  table.write(text, indent);
}

void write_class_name(JsonWriter& json, std::string_view name, const JavaClass* java_class) {
  java_class != nullptr ? json.member(name, java_class->name) : json.key(name).null();
}

void write_value_members(JsonWriter& json, const NamedValue& value) {
  json.member("name", value.name);
  json.member("type", value.type);
  json.member("value", value.value ? value.value->datum() : Datum());
  if (value.inferred) json.member("inferred", true);
  if (!value.value) json.member("unreadable", true);
  if (value.value && value.value->kind == JavaKind::reference) {
    write_class_name(json, "class", value.referent.java_class);
    if (value.referent.text) json.member("text", *value.referent.text);
    if (value.referent.boxed) json.member("boxed", value.referent.boxed->datum());
    if (value.referent.display) json.member("display", *value.referent.display);
  }
}

}  // namespace vmcore::report
