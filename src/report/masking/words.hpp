#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// What the maskers share. The text is untrusted, so each takes linear time.
namespace vmcore::report::masking {

inline constexpr std::string_view kBlanks = " \t\r\n";
inline constexpr std::string_view kDigits = "0123456789";
inline constexpr std::size_t kNowhere = std::string_view::npos;

inline bool is_among(char character, std::string_view set) {
  return set.find(character) != kNowhere;
}

inline bool consists_of(std::string_view text, std::string_view set) {
  return !text.empty() && text.find_first_not_of(set) == kNowhere;
}

/// A digit, `_`, or a letter of any script.
inline bool is_word_character(char character) {
  const auto byte = static_cast<unsigned char>(character);
  const auto lower = static_cast<unsigned char>(byte | 0x20U);
  return (lower >= 'a' && lower <= 'z') || is_among(character, kDigits) || byte == '_' ||
         byte >= 0x80;
}

/// "12", "-1", "0.5", "256m" or "0x7f00". A signature has # in place of digits.
inline bool is_quantity(std::string_view text) {
  if (text.starts_with("0x")) return consists_of(text.substr(2), "0123456789abcdefABCDEF");
  if (!text.empty() && is_among(text.back(), "kKmMgGtT")) text.remove_suffix(1);
  return consists_of(text, "0123456789#.-");
}

/// The text with `change(word)` in place of each run of characters between blanks.
template <class Change>
std::string change_words(std::string_view text, const Change& change) {
  std::string changed;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(kBlanks), text.size());
    changed += change(text.substr(0, end));
    changed += text.substr(end, 1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return changed;
}

}  // namespace vmcore::report::masking
