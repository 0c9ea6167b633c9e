#include "vmcore/base/address.hpp"

#include <array>
#include <charconv>

namespace vmcore {

std::optional<Address> parse_address(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t<[{(@");
  const std::size_t last = text.find_last_not_of(" \t\r\n>]}),:");
  if (first == std::string_view::npos || last == std::string_view::npos || last < first) {
    return std::nullopt;
  }
  text = text.substr(first, last - first + 1);
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, 16);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return Address(value);
}

}  // namespace vmcore

fmt::appender fmt::formatter<vmcore::Address>::format(vmcore::Address address,
                                                      fmt::format_context& context) const {
  std::array<char, 18> text{'0', 'x'};
  const char* end =
      std::to_chars(text.data() + 2, text.data() + text.size(), address.value(), 16).ptr;
  return formatter<std::string_view>::format(std::string_view(text.data(), end), context);
}
