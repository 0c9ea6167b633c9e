#include "query/sql_text.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "query/functions.hpp"

namespace vmcore::query {
namespace {

bool is_in_word(char each) {
  const auto byte = static_cast<unsigned char>(each);
  return std::isalnum(byte) != 0 || byte >= 0x80 || each == '_' || each == '$' || each == '.';
}

Token first_token(std::string_view sql) {
  const auto up_to = [&](std::string_view closing, std::size_t from) {
    const std::size_t at = sql.find(closing, from);
    return at != std::string_view::npos ? at + closing.size() : sql.size();
  };
  const char first = sql.front();
  if (sql.starts_with("--")) return {TokenKind::comment, sql.substr(0, up_to("\n", 2))};
  if (sql.starts_with("/*")) return {TokenKind::comment, sql.substr(0, up_to("*/", 2))};
  if (first == '\'' || first == '"' || first == '`') {
    std::size_t end = 0;
    // A quote inside is doubled.
    while (end < sql.size() && sql[end] == first) end = up_to({&first, 1}, end + 1);
    return {first == '\'' ? TokenKind::string : TokenKind::quoted_name, sql.substr(0, end)};
  }
  if (is_in_word(first))
    return {TokenKind::word, {sql.begin(), std::ranges::find_if_not(sql, is_in_word)}};
  if (first == '?' || first == ':' || first == '@')
    return {TokenKind::sign,
            {sql.begin(), std::find_if_not(sql.begin() + 1, sql.end(), is_in_word)}};
  if (std::isspace(static_cast<unsigned char>(first)) != 0)
    return {TokenKind::space, sql.substr(0, 1)};
  const bool is_comparison = std::string_view("=!<>").find(first) != std::string_view::npos;
  return {TokenKind::sign, sql.substr(0, is_comparison ? sql.find_first_not_of("=!<>") : 1)};
}

std::optional<std::uint64_t> decimal_in(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

bool is_hexadecimal(const Token& literal) {
  return literal.kind == TokenKind::word && fold_case(literal.text).starts_with("0x");
}

/// What stands for `sign` before a list. Empty unless it tests for equality.
std::string_view as_list_test(std::string_view sign) {
  if (sign == "=" || sign == "==") return " IN ";
  return sign == "!=" || sign == "<>" ? " NOT IN " : "";
}

/// Rewrites the tokens that count, which are all but spaces and comments.
class SqlAdapter {
 public:
  SqlAdapter(const Runtime& runtime, std::string_view sql, std::span<const Address> parameters)
      : runtime_(runtime), parameters_(parameters), tokens_(split_sql(sql)) {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      texts_.emplace_back(tokens_[i].text);
      if (tokens_[i].kind != TokenKind::space && tokens_[i].kind != TokenKind::comment)
        counted_.push_back(i);
    }
  }

  std::string adapt() && {
    std::vector<bool> is_list;  // for each open bracket: whether it holds the values of an IN
    for (std::size_t i = 0; i < counted_.size(); ++i) {
      if (token(i).text == "(")
        is_list.push_back(token(i - 1).is_word({"in"}) &&
                          !token(i + 1).is_word({"select", "with", "values"}));
      if (token(i).text == ")" && !is_list.empty()) is_list.pop_back();
      if (token(i).is_word({"from", "join"}) && !token(i - 1).is_word({"distinct"}))
        quote_table(i + 1);
      adapt_address(i, !is_list.empty() && is_list.back());
    }
    return fmt::format("{}", fmt::join(texts_, ""));
  }

 private:
  Token token(std::size_t i) const {
    return i < counted_.size() ? tokens_[counted_[i]] : Token{TokenKind::space};
  }
  std::string& text(std::size_t i) { return texts_[counted_[i]]; }

  void quote_table(std::size_t i) {
    const bool has_subclasses = token(i).is_word({"instanceof"});
    const Token name = token(has_subclasses ? i + 1 : i);
    if (has_subclasses && (name.kind == TokenKind::word || name.kind == TokenKind::quoted_name)) {
      text(i).clear();
      text(i + 1) = quote_name(name.content() + '+');
    } else if (name.kind == TokenKind::word && name.text.find('.') != std::string_view::npos) {
      const bool has_plus = token(i + 1).text == "+";
      text(i) = quote_name(name.content() + (has_plus ? "+" : ""));
      if (has_plus) text(i + 1).clear();
    }
  }

  /// Counts parameters as SQLite does, so it must see each once, in order. 0 for any other token.
  std::size_t number_parameter(std::string_view name) {
    if (name == "?") return ++last_parameter_;
    if (name.starts_with('?')) {
      const std::size_t number = decimal_in(name.substr(1)).value_or(0);
      last_parameter_ = std::max(last_parameter_, number);
      return number;
    }
    if (name.find_first_of(":@$") != 0) return 0;
    const auto [known, is_new] = named_parameters_.try_emplace(name);
    if (is_new) known->second = ++last_parameter_;
    return known->second;
  }

  /// Null unless the literal may mean an address.
  Address address_in(const Token& literal) const {
    const std::string content = fold_case(literal.content());
    if (is_hexadecimal(literal)) return parse_address(content).value_or(Address());
    Address address;
    if (literal.kind == TokenKind::string && content.starts_with("0x"))
      address = parse_address(content).value_or(Address());
    if (literal.kind == TokenKind::word) address = Address(decimal_in(content).value_or(0));
    return address && may_be_reference(runtime_, address) ? address : Address();
  }

  bool starts_operand(std::size_t i) const {
    const Token before = token(i - 1);
    return before.text == "(" || before.text == "," ||
           before.is_word({"select", "where", "on", "having", "when", "and", "or"});
  }

  bool ends_operand(std::size_t i) const {
    const Token after = token(i + 1);
    return after.kind == TokenKind::space || after.text == "," || after.text == ")" ||
           after.text == ";" || (after.kind == TokenKind::word && !after.is_word({"collate"}));
  }

  bool is_column(std::size_t i) const {
    const Token name = token(i);
    return (name.kind == TokenKind::word || name.kind == TokenKind::quoted_name) &&
           !name.is_word({"not", "case"}) && !name.text.starts_with('$') && !address_in(name) &&
           ends_operand(i);
  }

  bool is_object_argument(std::size_t i) const {
    const Token function = token(i - 2);
    return token(i - 1).text == "(" && ends_operand(i) && !function.is_word({"static", "regexp"}) &&
           (function.is_word({"elements", "entries"}) ||
            std::ranges::count(function_names(), fold_case(function.text)) != 0);
  }

  bool is_mask(std::size_t i) const {
    return std::ranges::any_of(std::array{token(i - 1).text, token(i + 1).text},
                               [](std::string_view sign) { return sign == "&" || sign == "|"; });
  }

  /// Makes a test for equality accept `reference` too. False if the token is in no such test.
  bool widen(std::size_t i, bool is_in_list, const std::string& reference) {
    const std::string both = fmt::format("{}, {}", text(i), reference);
    const std::string_view test_before = as_list_test(token(i - 1).text);
    const std::string_view test_after = as_list_test(token(i + 1).text);
    if (is_in_list && starts_operand(i) && ends_operand(i)) {
      text(i) = both;
    } else if (!test_before.empty() && ends_operand(i)) {
      text(i - 1) = test_before;
      text(i) = '(' + both + ')';
    } else if (!test_after.empty() && starts_operand(i) && is_column(i + 2)) {
      text(i) = ' ' + text(i + 2);
      text(i + 1) = test_after;
      text(i + 2) = '(' + both + ')';
    } else {
      return false;
    }
    return true;
  }

  /// A reference is text of one form, which SQLite calls greater than any number.
  void adapt_address(std::size_t i, bool is_in_list) {
    const std::size_t parameter = number_parameter(token(i).text);
    const bool is_bound = parameter != 0 && parameter <= parameters_.size();
    const Address address = is_bound ? parameters_[parameter - 1] : address_in(token(i));
    if (!address) return;
    const std::string reference = fmt::format("'{}'", address);
    if (text(i) == reference || widen(i, is_in_list, reference)) return;
    // The parameter stays, so that the others keep their numbers.
    if (is_bound && is_object_argument(i))
      text(i) = fmt::format("coalesce({}, {})", reference, text(i));
    if (!is_hexadecimal(token(i)) || is_mask(i) || !may_be_reference(runtime_, address)) return;
    if (!is_object_argument(i)) {
      throw UsageError(
          FindingKind::bad_query,
          fmt::format("{0} would be a number there, but a reference is text: write {1}, and for "
                      "an order address_number(X) < address_number({1}); if a number is meant, "
                      "write {2}",
                      token(i).text, reference, address.value()));
    }
    text(i) = reference;
  }

  const Runtime& runtime_;
  std::span<const Address> parameters_;
  std::map<std::string_view, std::size_t> named_parameters_;
  std::size_t last_parameter_ = 0;
  std::vector<Token> tokens_;
  std::vector<std::string> texts_;
  std::vector<std::size_t> counted_;
};

}  // namespace

std::string Token::content() const {
  if (kind != TokenKind::quoted_name && kind != TokenKind::string) return std::string(text);
  std::string inner;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text.front()) ++i;
    if (i < text.size()) inner += text[i];
  }
  return inner;
}

bool Token::is_word(std::initializer_list<std::string_view> lower_case_words) const {
  return kind == TokenKind::word && std::ranges::count(lower_case_words, fold_case(text)) != 0;
}

std::vector<Token> split_sql(std::string_view sql) {
  std::vector<Token> tokens;
  for (; !sql.empty(); sql.remove_prefix(tokens.back().text.size()))
    tokens.push_back(first_token(sql));
  return tokens;
}

std::string fold_case(std::string_view name) {
  std::string folded(name);
  for (char& each : folded)
    each = each >= 'A' && each <= 'Z' ? static_cast<char>(each | ' ') : each;
  return folded;
}

std::string quote_name(std::string_view name) {
  std::string quoted = "\"";
  for (const char each : name) quoted.append(each == '"' ? 2 : 1, each != '\0' ? each : '?');
  return quoted + '"';
}

std::string as_sqlite_reads_it(const Runtime& runtime, std::string_view sql,
                               std::span<const Address> parameters) {
  return SqlAdapter(runtime, sql, parameters).adapt();
}

bool may_be_reference(const Runtime& runtime, Address address) {
  return runtime.gc().is_in_heap(address) || runtime.classes().at(address) != nullptr;
}

}  // namespace vmcore::query
