#include "vmcore/base/datum.hpp"

#include <cmath>

namespace vmcore {

std::string show(const Datum& datum) {
  return std::visit(
      []<class T>(const T& content) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "null";
        } else if constexpr (std::is_floating_point_v<T>) {
          if (std::isnan(content)) return "NaN";
          if (std::isinf(content)) return content > 0 ? "Infinity" : "-Infinity";
          const std::string digits = fmt::to_string(content);
          return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
        } else {
          return fmt::format("{}", content);
        }
      },
      datum);
}

}  // namespace vmcore
