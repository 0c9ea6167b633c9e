#include "query/rows_output.hpp"

#include <algorithm>

#include "vmcore/base/text.hpp"

namespace vmcore::query {
namespace {

/// A spreadsheet runs a text that starts like a formula, unless an apostrophe comes first.
std::string csv_text(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \n");
  const bool is_like_formula =
      start != std::string_view::npos &&
      std::string_view("=+-@\t\r").find(text[start]) != std::string_view::npos;
  std::string quoted = is_like_formula ? "\"'" : "\"";
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const std::size_t end = std::min(text.find_first_of("\"\n\t", at), text.size());
    quoted += escape_for_terminal(text.substr(at, end - at));
    at = end;
    if (at < text.size()) quoted.append(text[at] == '"' ? 2 : 1, text[at]);
  }
  return quoted + '"';
}

}  // namespace

RowsOutput::RowsOutput(Query& query, std::uint64_t top, Findings& findings)
    : query_(query), top_(top), findings_(findings) {
  constexpr std::size_t kMostCells = 1U << 16;
  while (read_ahead_.size() * query.columns().size() < kMostCells) {
    std::optional<std::vector<Datum>> row = query.next_row();
    if (!row) break;
    read_ahead_.push_back(std::move(*row));
  }
}

std::optional<std::vector<Datum>> RowsOutput::next_row() {
  if (!read_ahead_.empty()) {
    std::vector<Datum> row = std::move(read_ahead_.front());
    read_ahead_.pop_front();
    return row;
  }
  try {
    return query_.next_row();
  } catch (const Error& error) {
    findings_.add({error.kind(), Severity::inconclusive, Address(),
                   fmt::format("the query failed after these rows: {}", error.what())});
    return std::nullopt;
  }
}

void RowsOutput::for_each_row(const std::function<void(const std::vector<Datum>&)>& visit) {
  for (std::uint64_t count = 0; count < top_; ++count) {
    const std::optional<std::vector<Datum>> row = next_row();
    if (!row) break;
    visit(*row);
  }
}

void RowsOutput::write_table(report::TextWriter& text) {
  constexpr std::size_t kShownCharacters = 200;
  std::string alignments;
  for (std::size_t i = 0; i < query_.columns().size(); ++i) {
    const bool has_text = std::ranges::any_of(
        read_ahead_, [&](const auto& row) { return std::holds_alternative<std::string>(row[i]); });
    alignments += has_text ? '<' : '>';
  }
  report::Table table(alignments);
  table.row(query_.columns());
  std::uint64_t count = 0;
  for_each_row([&](const std::vector<Datum>& row) {
    std::vector<std::string> cells;
    cells.reserve(row.size());
    for (const Datum& each : row) cells.push_back(shorten(show(each), kShownCharacters));
    table.row(std::move(cells));
    ++count;
  });
  while (next_row()) ++count;
  table.write(text);
  text.omitted(top_, count);
  text.line("{}", counted(count, "row"));
}

void RowsOutput::write_csv(report::Output& output) {
  const auto write_row = [&](const std::vector<Datum>& row) {
    for (const Datum& each : row) {
      if (&each != row.data()) output.put(',');
      const auto* text = std::get_if<std::string>(&each);
      if (each.index() != 0) output.write(text != nullptr ? csv_text(*text) : show(each));
    }
    output.put('\n');
  };
  write_row({query_.columns().begin(), query_.columns().end()});
  for_each_row(write_row);
}

void RowsOutput::write_json(report::JsonWriter& json) {
  json.values("columns", query_.columns());
  json.key("rows").array([&] {
    for_each_row([&](const std::vector<Datum>& row) {
      json.array([&] {
        for (const Datum& each : row) json.value(each);
      });
    });
  });
}

}  // namespace vmcore::query
