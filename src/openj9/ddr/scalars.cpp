#include "openj9/ddr/scalars.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>

namespace vmcore::openj9 {
namespace {

using ScalarKind = Scalar::Kind;

constexpr unsigned kByteBits = 8;
constexpr unsigned kAsPointer = 0;

struct IntegerName {
  std::string_view name;
  unsigned width;
  bool is_signed;
};

constexpr auto kIntegerNames = std::to_array<IntegerName>({
    {"U8", 1, false},
    {"U_8", 1, false},
    {"I8", 1, true},
    {"I_8", 1, true},
    {"U16", 2, false},
    {"U_16", 2, false},
    {"I16", 2, true},
    {"I_16", 2, true},
    {"U32", 4, false},
    {"U_32", 4, false},
    {"I32", 4, true},
    {"I_32", 4, true},
    {"U64", 8, false},
    {"U_64", 8, false},
    {"I64", 8, true},
    {"I_64", 8, true},
    {"uint8_t", 1, false},
    {"int8_t", 1, true},
    {"uint16_t", 2, false},
    {"int16_t", 2, true},
    {"uint32_t", 4, false},
    {"int32_t", 4, true},
    {"uint64_t", 8, false},
    {"int64_t", 8, true},
    {"BOOLEAN", 4, false},
    {"jboolean", 1, false},
    {"jlocation", 8, true},
    {"char", 1, true},
    {"int", 4, true},
    {"jint", 4, true},
    {"jlong", 8, true},
    {"unsigned int", 4, false},
    {"UDATA", kAsPointer, false},
    {"IDATA", kAsPointer, true},
    {"uintptr_t", kAsPointer, false},
    {"intptr_t", kAsPointer, true},
});

constexpr auto kPointerNames = std::to_array<std::string_view>(
    {"j9object_t", "omrobjectptr_t", "omrthread_t", "omrthread_monitor_t", "jclass", "jmethodID"});

constexpr std::array kReferenceSized{"j9objectclass_t", "j9objectmonitor_t", "fj9object_t"};

/// Also a bit-field, as in "U32:1".
std::optional<Scalar> integer_scalar(std::string_view type, unsigned pointer_bytes) {
  const std::size_t colon = std::min(type.find(':'), type.size());
  const auto* known = std::ranges::find(kIntegerNames, type.substr(0, colon), &IntegerName::name);
  if (known == kIntegerNames.end()) return std::nullopt;
  Scalar scalar{ScalarKind::integer, known->width == kAsPointer ? pointer_bytes : known->width,
                known->is_signed};
  if (colon == type.size()) return scalar;
  std::from_chars(type.begin() + colon + 1, type.end(), scalar.bits);
  return scalar.bits != 0 && scalar.bits <= scalar.width * kByteBits ? scalar : Scalar();
}

/// A nested type is Outer::Inner or Outer$Inner in a field, and Outer__Inner as a structure.
std::string structure_name(std::string_view type) {
  std::string name;
  for (const char letter : type) {
    if (letter == '$') name += '_';
    name += letter == ':' || letter == '$' ? '_' : letter;
  }
  return name;
}

Scalar scalar_of(const FieldTable& table, const std::string& type, unsigned pointer_bytes) {
  if (type.ends_with(']')) return {};
  // One generator also writes U8* for text, but most such pointers lead to other bytes.
  if (type == "char*" || type == "char *") return {ScalarKind::c_string};
  if (type.ends_with('*') || std::ranges::count(kPointerNames, type) != 0) {
    return {ScalarKind::pointer};
  }
  if (type == "J9SRP" || type.starts_with("J9SRP(")) return {ScalarKind::relative_pointer, 4, true};
  if (type == "J9WSRP" || type.starts_with("J9WSRP(")) {
    return {ScalarKind::relative_pointer, pointer_bytes, true};
  }
  if (type == "bool") return {ScalarKind::boolean, 1};
  if (type == "float") return {ScalarKind::floating, 4};
  if (type == "double") return {ScalarKind::floating, 8};
  if (const std::optional<Scalar> integer = integer_scalar(type, pointer_bytes)) return *integer;
  const TypeEntry* entry = table.find_type(structure_name(type));
  if (entry == nullptr || !entry->is_integer || entry->size > kWord ||
      !std::has_single_bit(entry->size)) {
    return {};
  }
  return {ScalarKind::integer, static_cast<unsigned>(entry->size), true};
}

}  // namespace

void describe_scalars(FieldTable& table, unsigned pointer_bytes) {
  std::set<std::string_view> spellings;
  // A structs file may use any of these.
  for (const IntegerName& each : kIntegerNames) spellings.insert(each.name);
  for (const auto& [name, type] : table.types()) {
    for (const FieldEntry& field : type.fields) spellings.insert(field.type);
  }
  for (const char* later : kReferenceSized) spellings.erase(later);
  for (const std::string_view each : spellings) {
    table.add_scalar(std::string(each), scalar_of(table, bare_type(each), pointer_bytes));
  }
}

void describe_reference_scalars(FieldTable& table, unsigned reference_bytes) {
  for (const char* name : kReferenceSized) {
    table.add_scalar(name, {ScalarKind::integer, reference_bytes});
  }
}

void place_bit_fields(TypeEntry& type) {
  struct Unit {
    std::vector<std::pair<FieldEntry*, unsigned>> fields;  // each with its first bit
    std::uint64_t bits = 0;
    bool is_plain = true;
  };
  std::map<std::uint64_t, Unit> units;
  for (FieldEntry& field : type.fields) {
    const Scalar scalar = integer_scalar(field.type, kWord).value_or(Scalar());
    Unit& unit = units[field.location];
    unit.fields.emplace_back(&field, unit.bits);
    unit.bits += scalar.bits;
    // IBM's generator puts every bit-field at offset 0, on top of another field or too many.
    unit.is_plain &= scalar.bits != 0 && field.location % scalar.width == 0 &&
                     unit.bits <= std::uint64_t{scalar.width} * kByteBits;
  }
  for (const auto& [offset, unit] : units) {
    if (!unit.is_plain) continue;
    for (const auto& [field, first_bit] : unit.fields) field->first_bit = first_bit;
  }
}

}  // namespace vmcore::openj9
