#include "vmcore/base/text.hpp"

#include <utf8.h>

#include <algorithm>
#include <array>
#include <iterator>

namespace vmcore {
namespace {

constexpr char32_t kReplacement = 0xfffd;

bool is_printable_ascii(char byte) {
  return byte >= ' ' && byte <= '~';
}

bool is_continuation(char byte) {
  return (byte & 0xc0) == 0x80;
}

std::string from_utf16_units(std::u16string_view units) {
  const auto is_high = [](char32_t unit) { return unit >> 10 == 0x36; };
  const auto is_low = [](char32_t unit) { return unit >> 10 == 0x37; };
  std::string text;
  for (std::size_t i = 0; i < units.size(); ++i) {
    char32_t point = units[i];
    if (is_high(point) && i + 1 < units.size() && is_low(units[i + 1])) {
      point = 0x10000 + ((point & 0x3ff) << 10) + (units[++i] & 0x3ff);
    } else if (is_high(point) || is_low(point)) {
      point = kReplacement;
    }
    utf8::unchecked::append(point, std::back_inserter(text));
  }
  return text;
}

bool steers_terminal(char32_t point) {
  return point < ' ' || (point >= 0x7f && point < 0xa0) || (point >= 0x2028 && point <= 0x202e) ||
         (point >= 0x2066 && point <= 0x2069);
}

}  // namespace

std::string from_utf8(std::string_view bytes) {
  if (utf8::is_valid(bytes.begin(), bytes.end())) return std::string(bytes);
  std::string text;
  utf8::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

std::string from_modified_utf8(std::string_view bytes) {
  if (std::ranges::all_of(bytes, is_printable_ascii)) return std::string(bytes);
  // Each sequence of one to three bytes is one UTF-16 unit; NUL and surrogates included.
  std::u16string units;
  for (std::size_t i = 0; i < bytes.size();) {
    const auto lead = static_cast<std::uint8_t>(bytes[i++]);
    const std::size_t tail = lead >> 5 == 6 ? 1 : (lead >> 4 == 14 ? 2 : 0);
    const std::string_view rest = bytes.substr(i, tail);
    if (tail == 0 || rest.size() < tail || !std::ranges::all_of(rest, is_continuation)) {
      units += static_cast<char16_t>(lead < 0x80 ? lead : kReplacement);
      continue;
    }
    unsigned unit = lead & (tail == 1 ? 0x1f : 0x0f);
    for (const char byte : rest) unit = unit << 6 | (byte & 0x3f);
    units += static_cast<char16_t>(unit);
    i += tail;
  }
  return from_utf16_units(units);
}

std::string from_latin1(Bytes bytes) {
  if (std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte < 0x80; })) {
    return std::string(as_text(bytes));
  }
  std::string text;
  for (const std::uint8_t byte : bytes) utf8::unchecked::append(byte, std::back_inserter(text));
  return text;
}

std::string from_utf16le(Bytes bytes) {
  std::u16string units(bytes.size() / 2, u'\0');
  for (std::size_t i = 0; i < units.size(); ++i) units[i] = load<char16_t>(&bytes[2 * i]);
  return from_utf16_units(units);
}

std::u16string to_utf16(std::string_view text) {
  return utf8::utf8to16(from_utf8(text));
}

std::string as_printable_ascii(Bytes bytes) {
  std::string text(as_text(bytes));
  std::ranges::replace_if(text, std::not_fn(is_printable_ascii), '.');
  return text;
}

// Tests eight bytes at once: one below a space borrows, and one above a tilde carries.
bool needs_no_escapes(std::string_view text) {
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  std::uint64_t flags = 0;
  const auto test = [&](std::uint64_t word) {
    flags |= (word - ' ' * kEachByte) | (word + kEachByte) | word;
  };
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  if (text.size() < kWord) {
    for (std::size_t i = 0; i < text.size(); ++i) test(bytes[i] * kEachByte);
  } else {
    for (std::size_t i = 0; i + kWord < text.size(); i += kWord)
      test(load<std::uint64_t>(bytes + i));
    test(load<std::uint64_t>(bytes + text.size() - kWord));
  }
  return (flags & 0x80 * kEachByte) == 0;
}

std::string escape_for_terminal(std::string_view text) {
  if (needs_no_escapes(text)) return std::string(text);
  const std::string valid = from_utf8(text);
  std::string escaped;
  for (auto next = valid.begin(); next != valid.end();) {
    const auto start = next;
    const std::uint32_t point = utf8::unchecked::next(next);
    if (point == '\n' || point == '\r' || point == '\t') {
      escaped += point == '\n' ? "\\n" : (point == '\r' ? "\\r" : "\\t");
    } else if (steers_terminal(point)) {
      escaped += fmt::format("\\u{:04x}", point);
    } else {
      escaped.append(start, next);
    }
  }
  return escaped;
}

std::string quote_for_shell(std::string_view word) {
  const auto is_plain = [](unsigned char each) {
    return std::isalnum(each) != 0 ||
           std::string_view("+,-./:=@_").find(static_cast<char>(each)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char each : word) quoted += each == '\'' ? "'\\''" : std::string(1, each);
  return quoted + '\'';
}

std::size_t character_count(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

std::string shorten(std::string_view text, std::size_t characters) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!is_continuation(text[i]) && characters-- == 0)
      return fmt::format("{}...", text.substr(0, i));
  }
  return std::string(text);
}

std::string human_bytes(std::uint64_t bytes) {
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.1f} {}", amount, kUnits.at(unit));
}

std::string percent_of(std::uint64_t part, std::uint64_t whole) {
  return fmt::format("{:.1f}%", 100 * static_cast<double>(part) /
                                    static_cast<double>(std::max<std::uint64_t>(whole, 1)));
}

std::string with_commas(std::uint64_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

std::string counted(std::uint64_t number, std::string_view noun, std::string_view plural) {
  if (number == 1) return fmt::format("1 {}", noun);
  if (plural.empty()) return fmt::format("{} {}s", with_commas(number), noun);
  return fmt::format("{} {}", with_commas(number), plural);
}

}  // namespace vmcore
