#pragma once

#include <deque>

#include "query/query.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::query {

/// Writes the first `top` rows of a query. Most queries have ended before anything is written, so
/// that their mistakes are errors. One that fails later ends its answer with a finding.
class RowsOutput {
 public:
  RowsOutput(Query& query, std::uint64_t top, Findings& findings);

  void write_table(report::TextWriter& text);
  void write_csv(report::Output& output);
  void write_json(report::JsonWriter& json);

 private:
  std::optional<std::vector<Datum>> next_row();
  void for_each_row(const std::function<void(const std::vector<Datum>&)>& visit);

  Query& query_;
  std::uint64_t top_;
  Findings& findings_;
  std::deque<std::vector<Datum>> read_ahead_;
};

}  // namespace vmcore::query
