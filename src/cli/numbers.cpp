#include "cli/numbers.hpp"

#include <charconv>

#include "vmcore/base/error.hpp"

namespace vmcore::cli {

Address address_argument(std::string_view text, std::string_view what) {
  if (const std::optional<Address> address = parse_address(text)) return *address;
  throw UsageError(
      FindingKind::bad_address,
      fmt::format("{} must be a hexadecimal address such as 0x7f12a0, not \"{}\"", what, text));
}

std::uint64_t count_argument(std::string_view text, std::string_view what) {
  std::string digits(text);
  std::erase_if(digits, [](char each) { return each == ',' || each == '_'; });
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  std::uint64_t count = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] =
      std::from_chars(digits.data() + (is_hex ? 2 : 0), end, count, is_hex ? 16 : 10);
  if (error == std::errc() && stop == end && count != 0) return count;
  throw UsageError(FindingKind::bad_number,
                   fmt::format("{} must be a whole number above zero, not \"{}\"", what, text));
}

}  // namespace vmcore::cli
