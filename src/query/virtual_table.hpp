#pragma once

#include "query/context.hpp"

namespace vmcore::query {

struct Column {
  std::string name;
  std::string_view type;  ///< "INTEGER", "REAL", "HIDDEN" for an argument, or empty for any
};

std::string table_declaration(std::string_view name, std::span<const Column> columns);

/// A condition `column = value`. SQLite tests it again, so a table may give more rows than match.
struct Equality {
  std::size_t column = 0;
  Cell value;
};

class Rows {
 public:
  virtual ~Rows() = default;
  /// Moves to the first row, or the next. False at the end.
  virtual bool next() = 0;
  virtual Cell cell(std::size_t column) = 0;
  /// Tells the row from all others of its table.
  virtual std::uint64_t id() const = 0;
};

/// A table whose rows are read from the dump when they are needed.
class VirtualTable {
 public:
  VirtualTable(Context& context, std::vector<Column> columns)
      : context_(context), columns_(std::move(columns)) {}
  virtual ~VirtualTable() = default;

  Context& context() const { return context_; }
  /// An equality on the first is answered without a search. If that is an argument, it is needed.
  const std::vector<Column>& columns() const { return columns_; }
  virtual std::unique_ptr<Rows> rows(const std::optional<Equality>& equality) = 0;

 private:
  Context& context_;
  std::vector<Column> columns_;
};

/// `table` must outlive the database.
void add_table(sqlite3* database, const std::string& name, VirtualTable& table);

}  // namespace vmcore::query
