#include "query/cell.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/fast_hash.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/collections.hpp"

namespace vmcore::query {
namespace {

/// As the double that has the same digits, so that a float of 0.1 equals 0.1.
double widened(float number) {
  std::array<char, 32> digits{};
  double wide = number;
  std::from_chars(digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr, wide);
  return wide;
}

}  // namespace

Cell cell_of(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return static_cast<std::int64_t>(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
      return sqlite3_value_double(value);
    default:
      const std::uint8_t* text = sqlite3_value_text(value);
      return as_text({text, static_cast<std::size_t>(sqlite3_value_bytes(value))});
  }
}

Datum datum_of(const Cell& cell) {
  return std::visit(
      []<class T>(const T& content) -> Datum {
        if constexpr (std::is_same_v<T, std::string_view>) {
          return from_utf8(content);
        } else {
          return content;
        }
      },
      cell);
}

void set_result(sqlite3_context* call, const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    sqlite3_result_int64(call, *integer);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    sqlite3_result_double(call, *real);
  } else if (const auto* text = std::get_if<std::string_view>(&cell)) {
    // A null pointer would be NULL.
    sqlite3_result_text64(call, text->empty() ? "" : text->data(), text->size(), SQLITE_TRANSIENT,
                          SQLITE_UTF8);
  }
}

void bind_value(sqlite3_stmt* statement, int position, const Datum& value) {
  std::visit(
      [&]<class T>(const T& content) {
        if constexpr (std::is_integral_v<T>) {
          sqlite3_bind_int64(statement, position, static_cast<std::int64_t>(content));
        } else if constexpr (std::is_floating_point_v<T>) {
          sqlite3_bind_double(statement, position, content);
        } else if (value.index() == 0 || value == Datum(Address())) {
          sqlite3_bind_null(statement, position);
        } else {
          const std::string text = show(value);
          sqlite3_bind_text64(statement, position, text.data(), text.size(), SQLITE_TRANSIENT,
                              SQLITE_UTF8);
        }
      },
      value);
}

std::uint64_t hash_of(const Cell& cell) {
  double number = 0;
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    number = static_cast<double>(*integer);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    number = *real;
  } else if (const auto* text = std::get_if<std::string_view>(&cell)) {
    std::string_view digits = *text;
    digits.remove_prefix(std::min(digits.find_first_not_of(" \t\n\r+"), digits.size()));
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc() ||
        !std::all_of(end, digits.end(), [](char each) { return each <= ' '; }))
      return fast_hash(*text);
  }
  return number != 0 ? std::bit_cast<std::uint64_t>(number) : 0;
}

std::optional<Address> address_in(const Cell& cell) {
  const auto* text = std::get_if<std::string_view>(&cell);
  return text != nullptr && text->starts_with("0x") ? parse_address(*text) : std::nullopt;
}

void refuse_value() {
  throw UsageError(FindingKind::bad_query,
                   "a function that needs a reference was given the value of a String, an enum, a "
                   "box or a primitive; ref(address, 'name') gives a field's reference, and "
                   "value_address an item's");
}

std::optional<Object> GivenCells::object_in(CellReader& cells, const Cell& cell) {
  std::optional<Object> object = cells.object_in(cell);
  has_reference_ |= object || address_in(cell);
  has_value_ |= !object && cell.index() != 0;
  return object;
}

CellReader::CellReader(const Runtime& runtime, Findings& findings)
    : runtime_(runtime),
      findings_(findings),
      memory_(runtime.memory()),
      strings_(runtime),
      by_class_(runtime.classes().size()) {}

void CellReader::note_damage(const CorruptData& damage) {
  if (!runtime_.heap().has_stale_garbage()) {
    findings_.attempt("a value, which is NULL instead", [] { throw; });
    return;
  }
  findings_.add({FindingKind::possibly_garbage, Severity::inconclusive, damage.address(),
                 fmt::format("a value is NULL because {}; it may be of a dead object, whose "
                             "references this VM does not keep right",
                             damage.what())});
}

Cell CellReader::of_address(Address address) {
  if (!address) return {};
  return std::string_view(digits_.data(),
                          std::to_chars(&digits_[2], digits_.end(), address.value(), 16).ptr);
}

Cell CellReader::of_string(Address string) {
  const StringBytes found = strings_.characters(string, scratch_);
  if (found.is_latin1 && needs_no_escapes(as_text(found.bytes))) return as_text(found.bytes);
  return of_text(found.decode());
}

Cell CellReader::of_reference(Address address) {
  if (!address) return {};
  const ObjectReader& objects = runtime_.object_reader();
  const JavaClass& type = *objects.read_header(address).java_class;
  auto& [reading, field] = by_class_[type.id];
  if (reading == Reading::unknown) {
    const JavaClass* enums = runtime_.classes().boot_class("java.lang.Enum");
    if (is_box(type)) field = find_instance_field(runtime_, type, "value");
    if (enums != nullptr && type.is_subclass_of(enums->name))
      field = find_instance_field(runtime_, *enums, "name");
    reading = &type == &strings_.string_class()    ? Reading::string
              : field == nullptr                   ? Reading::address
              : field->kind == JavaKind::reference ? Reading::enum_name
                                                   : Reading::box;
  }
  if (reading == Reading::string) return of_string(address);
  if (reading == Reading::address) return of_address(address);
  const Value inner = objects.read_value(address + field->offset, field->kind);
  if (reading == Reading::box) return of(inner);
  return inner.address() ? of_string(inner.address()) : Cell();
}

Cell CellReader::of(Value value) {
  switch (value.kind) {
    case JavaKind::reference:
      return attempt([&] { return of_reference(value.address()); });
    case JavaKind::char16:
      return of_text(show(value.datum()));
    case JavaKind::float32:
      return widened(std::bit_cast<float>(static_cast<std::uint32_t>(value.bits)));
    case JavaKind::float64:
      return std::bit_cast<double>(value.bits);
    default:
      return value.integer();
  }
}

Cell CellReader::of_field(Address slot, JavaKind kind) {
  if (kind == JavaKind::int32 || kind == JavaKind::int64) {
    if (const std::uint8_t* bytes = memory_.find(slot, kWord))
      return kind == JavaKind::int32 ? load<std::int32_t>(bytes) : load<std::int64_t>(bytes);
  }
  return attempt([&] { return of(runtime_.object_reader().read_value(slot, kind)); });
}

std::optional<Object> CellReader::object_at(Address address) const {
  const std::vector<HeapRegion>& regions = runtime_.heap().regions();
  const auto after = std::ranges::upper_bound(regions, address, {}, &HeapRegion::start);
  // Above a region's top lie the headers of objects that have moved.
  if (address.value() % kWord != 0 || after == regions.begin() ||
      !after[-1].used().contains(address))
    return std::nullopt;
  try {
    return Object(runtime_, address);
  } catch (const CorruptData&) {
    return std::nullopt;
  }
}

std::optional<Object> CellReader::object_in(const Cell& cell) {
  // A box's number is no address, unless an object is there.
  if (const auto* number = std::get_if<std::int64_t>(&cell)) return object_at(Address(*number));
  const std::optional<Address> address = address_in(cell);
  std::optional<Object> object = address ? object_at(*address) : std::nullopt;
  if (address && !object) {
    findings_.add(
        {FindingKind::not_an_object, Severity::inconclusive, *address,
         fmt::format("no object is at {}, so what the query asks of it is NULL", *address)});
  }
  return object;
}

}  // namespace vmcore::query
