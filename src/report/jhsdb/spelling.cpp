#include "report/jhsdb/spelling.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "vmcore/model/source_name.hpp"

namespace vmcore::report::jhsdb {

std::string padded(Address address) {
  return fmt::format("{:#018x}", address.value());
}

std::string external_name(std::string_view class_name) {
  std::string name = source_name(class_name);
  std::ranges::replace(name, '/', '+');
  return name;
}

std::string internal_name(const JavaClass* java_class) {
  if (java_class == nullptr) return "<unknown class>";
  std::string name = java_class->name;
  std::ranges::replace(name, '/', '+');
  std::ranges::replace(name, '.', '/');
  return name;
}

std::string java_double(double number) {
  if (!std::isfinite(number))
    return std::isnan(number) ? "NaN" : (number < 0 ? "-Infinity" : "Infinity");
  const bool is_plain = number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7);
  std::array<char, 32> buffer{};
  char* end = std::to_chars(buffer.begin(), buffer.end(), number,
                            is_plain ? std::chars_format::fixed : std::chars_format::scientific)
                  .ptr;
  char* exponent = std::find(buffer.begin(), end, 'e');
  std::string digits(buffer.begin(), exponent);
  if (digits.find('.') == std::string::npos) digits += ".0";
  return is_plain ? digits
                  : fmt::format("{}E{}", digits, std::stoi(std::string(exponent + 1, end)));
}

}  // namespace vmcore::report::jhsdb
