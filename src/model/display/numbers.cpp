#include "model/display/shown.hpp"

namespace vmcore::display {
namespace {

std::string show_value_field(const Shown& holder) {
  const Value value = holder.value("value");
  return value.kind == JavaKind::reference ? throw NoValue() : show(value.datum());
}

/// The time is quadratic in the length, so a longer one has no text.
std::string show_big_integer(const Shown& integer) {
  constexpr std::uint32_t kMostWords = 1024;
  constexpr std::uint64_t kNineDigits = 1'000'000'000;
  const Object magnitude = integer.array("mag", JavaKind::int32);
  if (magnitude.length() > kMostWords) throw NoValue();
  std::vector<std::uint32_t> groups{0};  // the lowest first
  for (std::uint32_t i = 0; i < magnitude.length(); ++i) {
    std::uint64_t carry = magnitude.element(i).bits & UINT32_MAX;
    for (std::uint32_t& group : groups) {
      carry += std::uint64_t{group} << 32;
      group = carry % kNineDigits;
      carry /= kNineDigits;
    }
    for (; carry != 0; carry /= kNineDigits) groups.push_back(carry % kNineDigits);
  }
  return fmt::format("{}{}{:09}", integer.number("signum") < 0 ? "-" : "", groups.back(),
                     fmt::join(groups.rbegin() + 1, groups.rend(), ""));
}

std::string show_big_decimal(const Shown& decimal) {
  constexpr std::int64_t kLeastPlainExponent = -6;
  const std::int64_t compact = decimal.number("intCompact");
  std::string digits = compact != INT64_MIN ? std::to_string(compact) : decimal.text("intVal");
  const std::string sign = digits.starts_with('-') ? "-" : "";
  digits.erase(0, sign.size());
  const std::int64_t scale = static_cast<std::int32_t>(decimal.number("scale"));
  const std::int64_t exponent = std::ssize(digits) - 1 - scale;
  if (scale < 0 || exponent < kLeastPlainExponent) {
    if (digits.size() > 1) digits.insert(1, ".");
    return fmt::format("{}{}E{:+}", sign, digits, exponent);
  }
  if (exponent < 0) digits.insert(0, -exponent, '0');
  if (scale != 0) digits.insert(digits.size() - scale, ".");
  return sign + digits;
}

std::string show_adder(const Shown& adder) {
  constexpr std::uint32_t kMostCells = 1U << 16;
  std::uint64_t sum = adder.value("base").bits;
  if (!adder.is_null("cells")) {
    const Object cells = adder.array("cells", JavaKind::reference);
    if (cells.length() > kMostCells) throw NoValue();
    for (std::uint32_t i = 0; i < cells.length(); ++i) {
      if (const auto cell = Object::at(cells.runtime(), cells.element(i).address()))
        sum += cell->field("value").bits;
    }
  }
  return std::to_string(static_cast<std::int64_t>(sum));
}

std::string show_optional_number(const Shown& optional) {
  const std::string& name = optional.object().java_class().name;
  return name.substr(name.rfind('.') + 1) +
         (optional.number("isPresent") != 0 ? '[' + show_value_field(optional) + ']' : ".empty");
}

std::string show_uuid(const Shown& uuid) {
  std::string text = fmt::format("{:016x}{:016x}", uuid.value("mostSigBits").bits,
                                 uuid.value("leastSigBits").bits);
  for (const std::size_t at : {8, 13, 18, 23}) text.insert(at, "-");
  return text;
}

constexpr auto kNumberFormats = std::to_array<Format>({
    {"java.lang.Boolean", show_value_field},
    {"java.lang.Byte", show_value_field},
    {"java.lang.Character", show_value_field},
    {"java.lang.Short", show_value_field},
    {"java.lang.Integer", show_value_field},
    {"java.lang.Long", show_value_field},
    {"java.lang.Float", show_value_field},
    {"java.lang.Double", show_value_field},
    {"java.math.BigInteger", show_big_integer},
    {"java.math.BigDecimal", show_big_decimal},
    {"java.util.concurrent.atomic.AtomicInteger", show_value_field},
    {"java.util.concurrent.atomic.AtomicLong", show_value_field},
    {"java.util.concurrent.atomic.AtomicBoolean",
     [](const Shown& it) { return fmt::to_string(it.number("value") != 0); }},
    {"java.util.concurrent.atomic.LongAdder", show_adder},
    {"java.util.OptionalInt", show_optional_number},
    {"java.util.OptionalLong", show_optional_number},
    {"java.util.OptionalDouble", show_optional_number},
    {"java.util.UUID", show_uuid},
});

}  // namespace

std::span<const Format> number_formats() {
  return kNumberFormats;
}

}  // namespace vmcore::display
