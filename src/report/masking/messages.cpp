#include "report/masking/messages.hpp"

#include <array>
#include <optional>

#include "report/masking/words.hpp"
#include "vmcore/report/masker.hpp"

namespace vmcore::report::masking {
namespace {

/// How shorten() ends a text.
constexpr std::string_view kCut = "...";

/// The VM and the C library report numbers under these keys.
constexpr auto kKeysOfNumbers = std::to_array<std::string_view>(
    {"bci", "errno", "index", "length", "pc", "pid", "size", "sp", "tid"});

/// Leaves to the sentence the punctuation after a value, as in `(a=b),` or a cut `a=b...`.
std::string_view without_punctuation(std::string_view value) {
  constexpr int kLongestPunctuation = 2;
  for (int i = 0; i < kLongestPunctuation && value.size() > 1 && !value.ends_with(kCut); ++i) {
    if (is_among(value.back(), ".,;:)]}\"'`")) value.remove_suffix(1);
  }
  if (value.ends_with(kCut) && value != kCut) value.remove_suffix(kCut.size());
  return value;
}

/// Where the value starts, if `at` is the sign of `key=value`, `key = value` or `"key": "value"`.
std::optional<std::size_t> start_of_value(std::string_view text, std::size_t at) {
  std::string_view before = text.substr(0, at);
  const std::size_t start = text.find_first_not_of(' ', at + 1);
  if (start == kNowhere || is_among(text[start], kBlanks)) return std::nullopt;
  if (before.ends_with(' ')) before.remove_suffix(1);
  if (text[at] == ':')
    return before.ends_with('"') && text[start] == '"' ? std::optional(start) : std::nullopt;
  // Failed assertions hold comparisons, and signatures hold C++ operators.
  const bool has_key = !before.empty() && !before.ends_with("::operator") &&
                       (is_word_character(before.back()) || is_among(before.back(), "#]\"'"));
  return has_key && text[at + 1] != '=' ? std::optional(start) : std::nullopt;
}

/// Just past the quote or brace that closes the one at `at`, or else the end of the text.
std::size_t end_of_quoted(std::string_view text, std::size_t at) {
  const char closing = text[at] == '{' ? '}' : text[at];
  ++at;
  while (at < text.size() && text[at] != closing) at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

/// A value may hold any punctuation, so it takes with it the pairs that follow before a blank.
std::string_view value_at_start_of(std::string_view rest) {
  std::size_t end = 0;
  std::size_t quoted_until = 0;
  while (end < rest.size() && !is_among(rest[end], kBlanks)) {
    if (is_among(rest[end], "\"'{") && (end == 0 || is_among(rest[end - 1], "=:"))) {
      end = quoted_until = end_of_quoted(rest, end);
    } else {
      ++end;
    }
  }
  return rest.substr(0, std::max(quoted_until, without_punctuation(rest.substr(0, end)).size()));
}

bool is_harmless_pair(std::string_view before_sign, std::string_view value) {
  std::size_t start = before_sign.size();
  while (start > 0 &&
         (is_word_character(before_sign[start - 1]) || is_among(before_sign[start - 1], ".-"))) {
    --start;
  }
  const bool is_known = std::ranges::count(kKeysOfNumbers, before_sign.substr(start)) != 0 ||
                        before_sign.substr(0, start).ends_with("-XX:");
  return is_known && is_quantity(value);
}

std::string mask_pairs(std::string_view text) {
  std::string masked;
  std::size_t copied = 0;
  for (std::size_t at = text.find_first_of("=:"); at != kNowhere;
       at = text.find_first_of("=:", std::max(at + 1, copied))) {
    const std::optional<std::size_t> start = start_of_value(text, at);
    if (!start) continue;
    const std::string_view value = value_at_start_of(text.substr(*start));
    masked += text.substr(copied, *start - copied);
    masked += is_harmless_pair(text.substr(0, at), value) ? value : kMask;
    copied = *start + value.size();
  }
  return masked.append(text.substr(copied));
}

/// `part` lies within `word`.
std::string with_part_masked(std::string_view word, std::string_view part) {
  return std::string(word).replace(part.data() - word.data(), part.size(), kMask);
}

/// What follows the "://" of the first URL that names a host; empty if there is none.
std::string_view after_scheme(std::string_view word) {
  for (std::size_t at = word.find("://"); at != kNowhere; at = word.find("://", at + 1)) {
    if (!word.substr(at).starts_with(":///")) return word.substr(at + 3);
  }
  return {};
}

/// Whether this is a host, perhaps with a port, and not credentials that have lost their `@`.
bool is_plain_host(std::string_view rest) {
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?;,"));
  if (authority.find(kCut) != kNowhere) return false;
  const std::string_view after_ipv6 = authority.substr(authority.find(']') + 1);
  const std::size_t colon = after_ipv6.find(':');
  if (colon == kNowhere || colon + 1 == after_ipv6.size()) return true;
  return is_quantity(without_punctuation(after_ipv6.substr(colon + 1)));
}

/// `scheme://user:password@host`, and without the slashes as Oracle's and Go's drivers have it.
std::string mask_user_info(std::string_view word) {
  if (const std::string_view rest = after_scheme(word); !rest.empty()) {
    // A password may hold a slash or an @ of its own.
    if (const std::size_t at = rest.rfind('@'); at != kNowhere)
      return with_part_masked(word, rest.substr(0, at));
    if (!is_plain_host(rest)) return with_part_masked(word, without_punctuation(rest));
  }
  const std::size_t at = word.rfind('@');
  if (at == kNowhere) return std::string(word);
  // Bars separate the parts of a signature.
  const std::size_t part = word.rfind('|', at) + 1;
  const std::size_t colon = word.find(':', part);
  if (colon > at || colon + 1 == at || is_among(word[colon + 1], ":/")) return std::string(word);
  return with_part_masked(word, word.substr(colon + 1, at - colon - 1));
}

std::string mask_query(std::string_view word) {
  const std::string_view rest = after_scheme(word);
  const std::size_t mark = rest.find('?');
  if (mark == kNowhere || mark + 1 == rest.size()) return std::string(word);
  const std::string_view query = without_punctuation(rest.substr(mark + 1));
  // The first key stays, where its value is already masked along with the rest.
  const std::size_t sign = query.find('=');
  const bool is_masked = sign != kNowhere && query.substr(sign + 1) == kMask &&
                         query.substr(0, sign).find('&') == kNowhere;
  return is_masked ? std::string(word) : with_part_masked(word, query);
}

}  // namespace

std::string mask_urls(std::string_view text) {
  return change_words(text, [](std::string_view word) { return mask_user_info(mask_query(word)); });
}

std::string mask_message(std::string_view text) {
  // Pairs go first, since a value may hold an @ that would pass for the end of credentials.
  return mask_urls(mask_pairs(text));
}

}  // namespace vmcore::report::masking
