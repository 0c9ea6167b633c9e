#pragma once

#include <string>
#include <vector>

#include "vmcore/model/runtime.hpp"

namespace vmcore::query {

enum class TokenKind { word, quoted_name, string, comment, space, sign };

struct Token {
  TokenKind kind;
  std::string_view text;

  /// A name or a string without its quotes.
  std::string content() const;
  bool is_word(std::initializer_list<std::string_view> lower_case_words) const;
};

/// They add up to the text. A word may have dots, and a quote that is not closed runs to the end.
std::vector<Token> split_sql(std::string_view sql);

/// As SQLite compares names.
std::string fold_case(std::string_view name);
std::string quote_name(std::string_view name);

/// Accepts what people type: a class's name without quotes, MAT's INSTANCEOF, and an address that
/// is a number or has leading zeros. `parameters` has, for each value, the address that it also
/// stands for, or null. Throws UsageError for an address that would be taken for a number.
std::string as_sqlite_reads_it(const Runtime& runtime, std::string_view sql,
                               std::span<const Address> parameters);

/// Whether it lies in the heap or is that of a class.
bool may_be_reference(const Runtime& runtime, Address address);

}  // namespace vmcore::query
