#pragma once

#include <sqlite3.h>

#include "query/cell.hpp"
#include "query/query.hpp"

namespace vmcore::query {

/// What the tables and functions of one query share.
struct Context : QuerySource {
  Context(QuerySource source, Findings& found)
      : QuerySource(std::move(source)), findings(found), cells(runtime, found) {}

  /// Runs a callback of SQLite's, through which no exception may pass. Returns SQLite's status.
  template <class Work>
  int guard(const Work& work) noexcept {
    try {
      work();
      return SQLITE_OK;
    } catch (...) {
      failure = std::current_exception();
      return SQLITE_ERROR;
    }
  }

  Findings& findings;
  CellReader cells;
  std::exception_ptr failure;
  /// For each of the query's tables of instances, the classes that it covers.
  std::vector<std::vector<const JavaClass*>> table_classes;
  /// Each may throw, for a mistake that shows only when all rows have been read.
  std::vector<std::function<void()>> last_checks;
};

}  // namespace vmcore::query
