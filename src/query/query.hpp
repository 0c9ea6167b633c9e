#pragma once

#include "vmcore/analysis/heap_graph.hpp"

namespace vmcore::query {

struct QuerySource {
  const Runtime& runtime;
  /// Called only by a query that needs the graph.
  std::function<const HeapGraph&()> graph;
  unsigned jobs = 1;
  /// Called often while a query runs. What it throws ends the query.
  std::function<void()> poll = [] {};
};

/// One SELECT over a dump, whose rows are made as they are asked for. A reference is the text of
/// its address. A mistake throws UsageError, and damage goes into `findings`.
class Query {
 public:
  /// `values` stand for its question marks. An Address stands for its object: it equals both the
  /// reference and what a column reads it as.
  Query(QuerySource source, std::string_view sql, Findings& findings,
        std::span<const Datum> values = {});
  ~Query();

  const std::vector<std::string>& columns() const;
  /// Nothing at the end.
  std::optional<std::vector<Datum>> next_row();

 private:
  class Statement;
  std::unique_ptr<Statement> statement_;
};

/// The names that fit at the end of `before`, which `after` follows in a query that is being typed.
std::vector<std::string> names_to_complete(const Runtime& runtime, std::string_view before,
                                           std::string_view after);

}  // namespace vmcore::query
