// The types that the metadata of formats 1.0 and 2.x declares.
#include <algorithm>
#include <array>
#include <utility>

#include "formats/jfr/element.hpp"

namespace vmcore::jfr {
namespace {

Role role_of(const Element& element) {
  const std::string_view name = element.text("name");
  if (name == "java.lang.Thread") return Role::thread;
  if (name == "java.lang.Class") return Role::java_class;
  // JDK 9 and 10 have these in another package.
  if (name.ends_with(".types.ClassLoader")) return Role::loader;
  if (name.ends_with(".types.Method")) return Role::method;
  if (name.ends_with(".types.StackTrace")) return Role::stack;
  return element.text("simpleType") == "true" ? Role::wrapper : Role::plain;
}

Type declare_type(const Element& element) {
  static const auto kPrimitives = std::to_array<Type>({
      {.name = "boolean", .storage = Storage::boolean, .width = 1},
      {.name = "byte", .storage = Storage::integer, .width = 1},
      {.name = "short", .storage = Storage::integer, .width = 2},
      {.name = "int", .storage = Storage::integer, .width = 4},
      {.name = "long", .storage = Storage::integer, .width = 8},
      {.name = "char", .storage = Storage::character, .width = 2},
      {.name = "float", .storage = Storage::floating, .width = 4},
      {.name = "double", .storage = Storage::floating, .width = 8},
      {.name = "java.lang.String", .storage = Storage::tagged_string},
  });
  const std::string_view name = element.text("name");
  const auto* primitive = std::ranges::find(kPrimitives, name, &Type::name);
  Type type =
      primitive != kPrimitives.end() ? *primitive : Type{.name = name, .role = role_of(element)};
  type.id = element.number("id");
  return type;
}

std::int64_t nanoseconds_in(std::string_view unit) {
  if (unit == "TICKS") return 0;
  if (unit == "SECONDS") return 1'000'000'000;
  if (unit.starts_with("MILLI")) return 1'000'000;
  return unit == "MICROSECONDS" ? 1000 : 1;
}

void annotate(Field& field, std::string_view annotation, std::string_view value) {
  if (annotation == "jdk.jfr.Unsigned") {
    field.is_unsigned = true;
  } else if (annotation == "jdk.jfr.Timestamp" || annotation == "jdk.jfr.Timespan") {
    const bool is_instant = annotation == "jdk.jfr.Timestamp";
    field.unit = is_instant ? Unit::instant : Unit::duration;
    field.nanoseconds = nanoseconds_in(value.empty() && is_instant ? "MILLI" : value);
  } else if (annotation == "jdk.jfr.DataAmount" || annotation == "jdk.jfr.MemoryAmount") {
    field.unit = value == "BITS" ? Unit::bits : Unit::bytes;
  } else if (annotation == "jdk.jfr.Percentage") {
    field.unit = Unit::fraction;
  } else if (annotation == "jdk.jfr.MemoryAddress") {
    field.unit = Unit::address;
  }
}

Unit per_second(Unit unit) {
  if (unit == Unit::bytes) return Unit::bytes_per_second;
  return unit == Unit::bits ? Unit::bits_per_second : Unit::hertz;
}

Field define_field(const Element& element, const Schema& schema) {
  static const Type kKey{.name = "long", .storage = Storage::integer, .width = 8};
  // A value of this type cannot be read, which costs only the events that have one.
  static const Type kUndeclared{.name = "(undeclared)"};
  const auto type_of = [&](const Element& user) -> const Type& {
    const auto found = schema.pools.find(user.number("class"));
    return found != schema.pools.end() ? *found->second : kUndeclared;
  };
  Field field{.name = element.text("name"),
              .type = &type_of(element),
              .is_array = element.number("dimension") != 0};
  if (element.text("constantPool") == "true") field.pool = std::exchange(field.type, &kKey);
  if (field.type->storage == Storage::character) field.unit = Unit::character;
  bool is_rate = false;
  for (const Element& annotation : element.children) {
    const std::string_view name = type_of(annotation).name;
    is_rate = is_rate || name == "jdk.jfr.Frequency";
    annotate(field, name, annotation.text("value"));
  }
  if (is_rate) field.unit = per_second(field.unit);
  return field;
}

Timing timing_of(const Type& type) {
  const auto has = [&](std::size_t index, std::string_view name) {
    if (index >= type.fields.size()) return false;
    const Field& field = type.fields[index];
    return field.name == name && field.type->name == "long" && !field.is_array;
  };
  if (!has(0, "startTime")) return Timing::none;
  return has(1, "duration") ? Timing::start_duration : Timing::start;
}

void define_types(const Element& metadata, Schema& schema) {
  const std::size_t first = schema.types.size();
  for (const Element& element : metadata.children) {
    const Type& type = schema.types.emplace_back(declare_type(element));
    schema.pools[type.id] = &type;
    if (element.text("superType") == "jdk.jfr.Event") schema.events[type.id] = &type;
  }
  for (std::size_t i = 0; i < metadata.children.size(); ++i) {
    Type& type = schema.types[first + i];
    for (const Element& child : metadata.children[i].children) {
      if (child.name == "field") type.fields.push_back(define_field(child, schema));
    }
    type.timing = timing_of(type);
  }
}

}  // namespace

std::shared_ptr<const Schema> read_metadata(Stream in) {
  auto schema = std::make_shared<Schema>();
  const Element root = read_elements(in, *schema);
  for (const Element& part : root.children) {
    if (part.name == "metadata") define_types(part, *schema);
    if (part.name == "region")
      schema->set_utc_offset(clamped_sum(part.number("gmtOffset"), part.number("dst")));
  }
  if (schema->types.empty()) in.fail("no type is declared");
  return schema;
}

}  // namespace vmcore::jfr
