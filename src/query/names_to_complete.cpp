#include "query/functions.hpp"
#include "query/sql_text.hpp"
#include "query/tables.hpp"

namespace vmcore::query {
namespace {

/// What may be the names of tables.
std::vector<std::string> tables_in(std::string_view sql, bool& ends_in_table) {
  std::vector<std::string> tables;
  bool expects_table = false;
  for (const Token& each : split_sql(sql)) {
    ends_in_table = expects_table;
    if (each.kind == TokenKind::space) continue;
    if (expects_table || each.kind == TokenKind::quoted_name) tables.push_back(each.content());
    expects_table = each.is_word({"from", "join", "instanceof"});
  }
  return tables;
}

}  // namespace

std::vector<std::string> names_to_complete(const Runtime& runtime, std::string_view before,
                                           std::string_view after) {
  std::vector<std::string> names;
  bool is_at_table = false;
  tables_in(before, is_at_table);
  if (is_at_table) {
    names.assign(kBuiltInTables.begin(), kBuiltInTables.end());
    for (const JavaClass& each : runtime.classes()) {
      if (each.loaded && !each.hidden && !each.is_array) names.push_back(each.name);
    }
    return names;
  }
  for (const std::string_view each : function_names()) names.emplace_back(each);
  for (const std::string& table : tables_in(fmt::format("{}{}", before, after), is_at_table)) {
    try {
      const std::vector<Column> stored = stored_columns(table);
      for (const Column& each : stored.empty() ? columns_of(runtime, table) : stored)
        names.push_back(each.name);
    } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): it may be half typed
    }
  }
  return names;
}

}  // namespace vmcore::query
