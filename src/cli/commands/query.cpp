#include "query/query.hpp"

#include <cstdio>

#include "cli/invocation.hpp"
#include "query/rows_output.hpp"
#include "vmcore/memory/mapped_file.hpp"

namespace vmcore::cli {
namespace {

/// Editors may start a file with a byte order mark.
std::string sql_argument(const std::string& word) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string sql = word;
  if (word == "-") {
    sql.clear();
    for (int byte = std::getchar(); byte != EOF; byte = std::getchar())
      sql += static_cast<char>(byte);
  } else if (std::error_code ignored;
             word.ends_with(".sql") &&
             (word.find(' ') == std::string::npos || std::filesystem::exists(word, ignored))) {
    sql = as_text(MappedFile(word).bytes());
  }
  return sql.starts_with(kByteOrderMark) ? sql.substr(kByteOrderMark.size()) : sql;
}

void run_query(Invocation& call) {
  if (call.has("csv") && call.has("json"))
    throw UsageError(FindingKind::bad_option, "give either --csv or --json");
  const std::string sql = sql_argument(call.arguments()[1]);
  query::Query running({call.runtime(), [&]() -> auto& { return call.graph(); }, call.jobs()}, sql,
                       call.findings());
  query::RowsOutput rows(running, call.top(call.has("csv") ? kAll : 100), call.findings());
  call.answer_with(
      [&](report::TextWriter& text) {
        call.has("csv") ? rows.write_csv(call.output()) : rows.write_table(text);
      },
      [&](report::JsonWriter& json) { rows.write_json(json); });
}

}  // namespace

Command query_command() {
  return {
      .name = "query",
      .topic = Topic::objects,
      .arguments = "CORE SQL",
      .summary = "ask the heap anything, in SQL",
      .details =
          "Runs a SELECT in SQLite's dialect. Each class is a table under its quoted name, with "
          "`address` and its fields; \"a.B+\" includes subclasses. The other tables are objects, "
          "classes, threads, frames, roots, refs, and elements(X) or entries(X) for a "
          "collection. The functions are field(X, 'a.b'), ref, static, class_of, loader_of, "
          "size_of, retained_size, dominator, solidity, text_of, number_of, address_number and "
          "length_of. SQL may also be a .sql file, or - for standard input.",
      .example = "core.1234 'SELECT path FROM \"java.io.File\"'",
      .options = {kTopOption, {"csv", "", "write every row as CSV"}},
      .run = run_query,
      .needs = {Part::heap}};
}

}  // namespace vmcore::cli
