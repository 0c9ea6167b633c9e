#include "query/query.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/memory_room.hpp"
#include "query/functions.hpp"
#include "query/sql_text.hpp"
#include "query/tables.hpp"
#include "vmcore/base/names.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/field_path.hpp"

namespace vmcore::query {
namespace {

using Database = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;

/// One that has no way to a file. Sorting stays in memory too.
Database open_sealed_database() {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(":memory:", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  Database database(opened, sqlite3_close);
  if (status != SQLITE_OK ||
      sqlite3_exec(opened, "PRAGMA temp_store = MEMORY", nullptr, nullptr, nullptr) != SQLITE_OK)
    throw std::bad_alloc();
  // A name in double quotes that is mistyped would otherwise pass for a string.
  for (const int feature : {SQLITE_DBCONFIG_DQS_DML, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION,
                            SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER})
    sqlite3_db_config(opened, feature, 0, nullptr);
  std::array<const char*, 3> kept{"json_each", "json_tree", nullptr};
  sqlite3_drop_modules(opened, kept.data());
  sqlite3_limit(opened, SQLITE_LIMIT_ATTACHED, 0);
  // A pragma acts while it is still being compiled.
  sqlite3_set_authorizer(
      opened,
      [](void*, int action, const char*, const char*, const char*, const char*) {
        return action == SQLITE_PRAGMA || action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
      },
      nullptr);
  sqlite3_hard_heap_limit64(
      static_cast<std::int64_t>(std::min<std::uint64_t>(memory_room().bytes / 10 * 9, INT64_MAX)));
  return database;
}

/// What follows `lead` in a message that starts with it.
std::optional<std::string> named_in(std::string_view message, std::string_view lead) {
  return message.starts_with(lead) ? std::optional(std::string(message.substr(lead.size())))
                                   : std::nullopt;
}

/// The values of a query's parameters as columns have them, and the addresses that they also mean.
struct Parameters {
  Parameters(Context& context, std::span<const Datum> given)
      : values(given.begin(), given.end()), addresses(given.size()) {
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (const auto* object = std::get_if<Address>(&given[i])) {
        const Cell cell = context.cells.of({JavaKind::reference, object->value()});
        values[i] = datum_of(cell);
        if (address_in(cell) != *object) addresses[i] = *object;
      } else if (const auto* number = std::get_if<std::int64_t>(&given[i])) {
        if (may_be_reference(context.runtime, Address(*number))) addresses[i] = Address(*number);
      }
    }
  }

  std::vector<Datum> values;
  std::vector<Address> addresses;
};

}  // namespace

class Query::Statement {
 public:
  Statement(QuerySource source, std::string_view sql, Findings& findings,
            std::span<const Datum> values)
      : context_(std::move(source), findings) {
    const Parameters parameters(context_, values);
    sql_ = as_sqlite_reads_it(context_.runtime, sql, parameters.addresses);
    add_functions(context_, database_.get());
    require_one_select();
    // SQLite names the tables that it lacks one by one.
    sqlite3_stmt* prepared = nullptr;
    while (sqlite3_prepare_v2(database_.get(), sql_.c_str(), -1, &prepared, nullptr) != SQLITE_OK) {
      const std::optional<std::string> table = named_in(message(), "no such table: ");
      if (!table || !opened_.insert(*table).second) fail();
      open_table(*table);
    }
    statement_.reset(prepared);
    if (sqlite3_stmt_readonly(prepared) == 0) refuse_statement();
    for (int i = 0; i < sqlite3_column_count(prepared); ++i)
      columns_.push_back(from_utf8(sqlite3_column_name(prepared, i)));
    constexpr int kStepsBetweenPolls = 10'000;
    sqlite3_progress_handler(
        database_.get(), kStepsBetweenPolls,
        [](void* own) {
          auto* context = static_cast<Context*>(own);
          return context->guard(context->poll);
        },
        &context_);
    bind(parameters.values);
  }

  const std::vector<std::string>& columns() const { return columns_; }

  std::optional<std::vector<Datum>> next_row() {
    try {
      return step();
    } catch (const UsageError& mistake) {
      if (mistake.kind() != FindingKind::unknown_field) throw;
      throw UsageError(mistake.kind(), mistake.what() + advice_on_field_names(context_.runtime));
    }
  }

 private:
  void bind(std::span<const Datum> values) {
    const int wanted = sqlite3_bind_parameter_count(statement_.get());
    if (std::ssize(values) != wanted) {
      throw UsageError(FindingKind::bad_query,
                       fmt::format("the query has {}, but was given {}",
                                   counted(wanted, "parameter"), counted(values.size(), "value")));
    }
    for (int i = 0; i < wanted; ++i) bind_value(statement_.get(), i + 1, values[i]);
  }

  std::optional<std::vector<Datum>> step() {
    if (std::exchange(is_done_, true)) return std::nullopt;
    const int status = sqlite3_step(statement_.get());
    if (status == SQLITE_DONE) {
      for (const auto& check : context_.last_checks) check();
      return std::nullopt;
    }
    if (status != SQLITE_ROW) fail();
    is_done_ = false;
    std::vector<Datum> row(columns_.size());
    for (int i = 0; i < std::ssize(row); ++i)
      row[i] = datum_of(cell_of(sqlite3_column_value(statement_.get(), i)));
    return row;
  }

  std::string_view message() const { return sqlite3_errmsg(database_.get()); }

  [[noreturn]] static void refuse_statement() {
    throw UsageError(FindingKind::bad_query,
                     "a query is one SELECT, as in SELECT * FROM \"java.lang.Thread\"");
  }

  void require_one_select() const {
    std::vector<Token> tokens = split_sql(sql_);
    std::erase_if(tokens, [](const Token& each) {
      return each.kind == TokenKind::space || each.kind == TokenKind::comment;
    });
    while (!tokens.empty() && tokens.back().text == ";") tokens.pop_back();
    if (tokens.empty() || !tokens.front().is_word({"select", "with", "values", "explain"}) ||
        std::ranges::count(tokens, ";", &Token::text) != 0 || sql_.find('\0') != std::string::npos)
      refuse_statement();
  }

  /// SQLite would take the one table for both.
  void refuse_twins_of(const std::string& name) const {
    for (const Token& each : split_sql(sql_)) {
      const std::string other = each.content();
      if (each.kind == TokenKind::quoted_name && other != name &&
          other.find('.') != std::string::npos && fold_case(other) == fold_case(name)) {
        throw UsageError(FindingKind::ambiguous_class,
                         fmt::format("SQL cannot tell {} from {}; add @ and its class's address to "
                                     "one, which `classes` shows",
                                     name, other));
      }
    }
  }

  std::unique_ptr<VirtualTable> open_virtual_table(const std::string& name,
                                                   const std::string& built_in) {
    if (built_in == "objects") return open_objects_table(context_);
    if (built_in == "refs" || built_in == "references") return open_references_table(context_);
    if (built_in == "elements" || built_in == "entries") return open_items_table(context_);
    refuse_twins_of(name);
    try {
      return open_class_table(context_, name);
    } catch (const UsageError& unknown) {
      NearestName nearest(name);
      for (const std::string_view each : kBuiltInTables) nearest.consider(each);
      // "Thread" more likely means the class.
      if (nearest.suggestion().empty() || name != fold_case(name)) throw;
      throw UsageError(unknown.kind(),
                       fmt::format("there is no table {}{}", name, nearest.suggestion()));
    }
  }

  void open_table(const std::string& name) {
    const bool is_class =
        std::ranges::count(context_.runtime.classes(), name, &JavaClass::name) != 0;
    const std::string built_in = is_class && name != fold_case(name) ? "" : fold_case(name);
    std::vector<Column> columns = stored_columns(built_in);
    if (!columns.empty()) {
      store_table(context_, database_.get(), built_in);
    } else {
      VirtualTable& table = *tables_.emplace_back(open_virtual_table(name, built_in));
      add_table(database_.get(), name, table);
      columns = table.columns();
    }
    for (Column& each : columns) known_columns_.push_back(std::move(each.name));
  }

  [[noreturn]] void fail() {
    if (context_.failure) std::rethrow_exception(context_.failure);
    if (sqlite3_errcode(database_.get()) == SQLITE_NOMEM) {
      throw InputError(FindingKind::out_of_memory,
                       "the query needs more memory than there is, to sort or group its rows; "
                       "leave some out with WHERE or LIMIT");
    }
    if (const std::optional<std::string> column = named_in(message(), "no such column: ")) {
      NearestName nearest(column->substr(column->rfind('.') + 1));
      for (const std::string& each : known_columns_) nearest.consider(each);
      std::string advice = nearest.suggestion();
      if (sql_.find(quote_name(*column)) != std::string::npos)
        advice.insert(0, "; text goes in single quotes");
      if (advice.empty() && column->find('.') != std::string::npos)
        advice = "; field(a, 'b.c') follows references";
      throw UsageError(
          FindingKind::unknown_column,
          fmt::format(
              "there is no column {}{}{}", *column, advice,
              context_.table_classes.empty() ? "" : advice_on_field_names(context_.runtime)));
    }
    std::string advice;
    if (const std::optional<std::string> function = named_in(message(), "no such function: ")) {
      NearestName nearest(*function);
      for (const std::string_view each : function_names()) nearest.consider(each);
      advice = !nearest.suggestion().empty()
                   ? nearest.suggestion()
                   : fmt::format("; those on objects are {}", fmt::join(function_names(), ", "));
    } else if (message().ends_with("syntax error")) {
      advice = "; a class, and a field that is a word of SQL, go in double quotes";
    }
    throw UsageError(FindingKind::bad_query,
                     fmt::format("the query is wrong: {}{}", message(), advice));
  }

  Context context_;
  std::string sql_;
  std::vector<std::unique_ptr<VirtualTable>> tables_;
  Database database_ = open_sealed_database();
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement_{nullptr, sqlite3_finalize};
  std::set<std::string> opened_;
  std::vector<std::string> known_columns_;
  std::vector<std::string> columns_;
  bool is_done_ = false;
};

Query::Query(QuerySource source, std::string_view sql, Findings& findings,
             std::span<const Datum> values)
    : statement_(std::make_unique<Statement>(std::move(source), sql, findings, values)) {}

Query::~Query() = default;

const std::vector<std::string>& Query::columns() const {
  return statement_->columns();
}

std::optional<std::vector<Datum>> Query::next_row() {
  return statement_->next_row();
}

}  // namespace vmcore::query
