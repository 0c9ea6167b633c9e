#include "query/sql_text.hpp"

#include <algorithm>
#include <charconv>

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
  if (std::isspace(static_cast<unsigned char>(first)) != 0)
    return {TokenKind::space, sql.substr(0, 1)};
  const bool is_comparison = std::string_view("=!<>").find(first) != std::string_view::npos;
  return {TokenKind::sign, sql.substr(0, is_comparison ? sql.find_first_not_of("=!<>") : 1)};
}

/// Rewrites the tokens that count, which are all but spaces and comments.
class SqlAdapter {
 public:
  SqlAdapter(const Runtime& runtime, std::string_view sql)
      : runtime_(runtime), tokens_(split_sql(sql)) {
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
      widen_address(i, !is_list.empty() && is_list.back());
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

  std::optional<Address> heap_address_in(const Token& literal) const {
    const std::string content = literal.content();
    std::uint64_t number = 0;
    std::optional<Address> address;
    if (content.starts_with("0x") && literal.kind != TokenKind::quoted_name) {
      address = parse_address(content);
    } else if (literal.kind == TokenKind::word &&
               std::from_chars(literal.text.begin(), literal.text.end(), number).ptr ==
                   literal.text.end()) {
      address = Address(number);
    }
    return address && runtime_.gc().is_in_heap(*address) ? address : std::nullopt;
  }

  /// A comparison with such a literal also accepts the one form that references have.
  void widen_address(std::size_t i, bool is_in_list) {
    const std::optional<Address> address = heap_address_in(token(i));
    const Token after = token(i + 1);
    const bool ends_operand = after.kind == TokenKind::space || after.text == "," ||
                              after.text == ")" || after.text == ";" ||
                              (after.kind == TokenKind::word && !after.is_word({"collate"}));
    if (!address || !ends_operand || text(i) == fmt::format("'{}'", *address)) return;
    const std::string both = fmt::format("{}, '{}'", text(i), *address);
    const std::string_view before = token(i - 1).text;
    if (is_in_list && (before == "(" || before == ",")) {
      text(i) = both;
    } else if (before == "=" || before == "==" || before == "!=" || before == "<>") {
      text(i - 1) = before.front() == '=' ? " IN " : " NOT IN ";
      text(i) = '(' + both + ')';
    }
  }

  const Runtime& runtime_;
  std::vector<Token> tokens_;
  std::vector<std::string> texts_;
  std::vector<std::size_t> counted_;
};

}  // namespace

std::string Token::content() const {
  if (kind != TokenKind::quoted_name && kind != TokenKind::string) return std::string(text);
  std::string inner;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] != text.front() || ++i < text.size()) inner += text[i];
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

std::string as_sqlite_reads_it(const Runtime& runtime, std::string_view sql) {
  return SqlAdapter(runtime, sql).adapt();
}

}  // namespace vmcore::query
