#include "vmcore/report/structs.hpp"

namespace vmcore::report {
namespace {

std::string show_scalar(const Datum& datum) {
  constexpr std::size_t kShownCharacters = 200;
  if (const auto* text = std::get_if<std::string>(&datum)) return quote(*text, kShownCharacters);
  return std::holds_alternative<std::monostate>(datum) ? "(not a scalar)" : show(datum);
}

}  // namespace

void write_text(TextWriter& text, const StructsView& view, std::uint64_t top) {
  for (const TypeView& each : first_of(view.types, top)) {
    const TypeEntry& type = *each.type;
    text.line("{}{}, {} bytes{}", type.name, type.parent.empty() ? "" : " : " + type.parent,
              type.size, view.at ? fmt::format(", at {}", *view.at) : "");
    std::vector<FieldView> fields = each.fields;
    std::ranges::stable_sort(fields, {}, [](const FieldView& shown) {
      return shown.field->is_static ? kAll : shown.field->location;
    });
    Table table("<<<<<");
    for (const auto& [field, value] : fields) {
      table.row({field->is_static ? fmt::format("static {}", field->address())
                                  : fmt::format("+{}", field->offset()),
                 field->type, field->name, value ? "= " + show_scalar(*value) : "",
                 field->source == Source::supplement ? "(supplement)" : ""});
    }
    table.write(text, 2);
  }
  text.omitted(top, view.types.size());
  if (!view.constants.empty()) text.line("Constants");
  for (const auto* constant : view.constants) {
    text.line("  {} = {}{}", constant->first, constant->second.value,
              constant->second.source == Source::supplement ? "  (supplement)" : "");
  }
}

void write_json(JsonWriter& json, const StructsView& view, std::uint64_t top) {
  json.objects("types", first_of(view.types, top), [&](const TypeView& each) {
    json.member("name", each.type->name);
    json.member("size", each.type->size);
    json.text_or_null("parent", each.type->parent);
    json.objects("fields", each.fields, [&](const FieldView& shown) {
      const FieldEntry& field = *shown.field;
      json.member("name", field.name);
      json.text_or_null("type", field.type);
      json.member("static", field.is_static);
      field.is_static ? json.member("address", field.address())
                      : json.member("offset", field.offset());
      json.member("source", name_of(field.source));
      if (shown.value) json.member("value", *shown.value);
    });
  });
  json.key("constants").object([&] {
    for (const auto* constant : view.constants)
      json.member(constant->first, constant->second.value);
  });
}

void write_text(TextWriter& text, const FieldAnswer& answer) {
  const FieldEntry& field = *answer.field;
  Table table("<<");
  table.row({"field", field.qualified_name()});
  if (!field.type.empty()) table.row({"type", field.type});
  if (answer.offset) table.row({"offset", show(*answer.offset)});
  if (answer.address) table.row({"address", show(*answer.address)});
  if (answer.value) table.row({"value", show_scalar(*answer.value)});
  table.row({"source", std::string(name_of(field.source))});
  table.write(text);
}

void write_json(JsonWriter& json, const FieldAnswer& answer) {
  json.member("name", answer.field->qualified_name());
  json.text_or_null("type", answer.field->type);
  if (answer.offset) json.member("offset", *answer.offset);
  if (answer.address) json.member("address", *answer.address);
  if (answer.value) json.member("value", *answer.value);
  json.member("source", name_of(answer.field->source));
}

}  // namespace vmcore::report
