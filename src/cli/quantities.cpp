#include "cli/quantities.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "vmcore/base/error.hpp"

namespace vmcore::cli {
namespace {

struct Unit {
  std::initializer_list<std::string_view> spellings;
  double factor;
};

/// Zero unless the text is a number above zero and one of the units.
std::uint64_t scaled_quantity(std::string_view text, std::initializer_list<Unit> units) {
  constexpr double kAsGoodAsNoLimit = 1ULL << 42;  // fits any clock, and any RLIMIT_DATA
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || !std::isfinite(number) || number <= 0) return 0;
  std::string unit(end, text.end());
  std::erase(unit, ' ');
  for (char& letter : unit)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const Unit& known : units) {
    if (std::ranges::find(known.spellings, unit) == known.spellings.end()) continue;
    return static_cast<std::uint64_t>(std::min(std::ceil(number * known.factor), kAsGoodAsNoLimit));
  }
  return 0;
}

}  // namespace

std::chrono::milliseconds duration_argument(std::string_view text, std::string_view what) {
  const std::uint64_t milliseconds = scaled_quantity(
      text, {{{"ms"}, 1}, {{"", "s", "sec"}, 1e3}, {{"m", "min"}, 60e3}, {{"h"}, 3600e3}});
  if (milliseconds != 0) return std::chrono::milliseconds(milliseconds);
  throw UsageError(FindingKind::bad_number,
                   fmt::format("{} must be a time such as 90s or 10m, not \"{}\"", what, text));
}

std::uint64_t size_argument(std::string_view text, std::string_view what) {
  const std::uint64_t bytes = scaled_quantity(text, {{{"k", "kb", "kib"}, 0x1p10},
                                                     {{"m", "mb", "mib"}, 0x1p20},
                                                     {{"g", "gb", "gib"}, 0x1p30},
                                                     {{"t", "tb", "tib"}, 0x1p40}});
  if (bytes != 0) return bytes;
  throw UsageError(
      FindingKind::bad_number,
      fmt::format("{} must be a size with a unit, such as 512M or 4G, not \"{}\"", what, text));
}

}  // namespace vmcore::cli
