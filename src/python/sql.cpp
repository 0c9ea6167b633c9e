#include "python/sql.hpp"

#include <chrono>

#include "query/query.hpp"

namespace vmcore::python {
namespace {

Datum as_datum(py::handle value) {
  if (value.is_none()) return {};
  if (py::isinstance<py::int_>(value)) return value.cast<std::int64_t>();
  if (py::isinstance<py::float_>(value)) return value.cast<double>();
  if (py::isinstance<py::str>(value)) return value.cast<std::string>();
  if (py::isinstance(value, py::module_::import("vmcore.values").attr("Object")))
    return Address(value.attr("address").cast<std::uint64_t>());
  throw py::type_error("a query's value is None, a number, a str or an Object");
}

/// Only now and then, since another thread may keep the GIL for a while.
std::function<void()> signal_checker() {
  using Clock = std::chrono::steady_clock;
  return [due = Clock::now()]() mutable {
    if (Clock::now() < due) return;
    const py::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    due = Clock::now() + std::chrono::milliseconds(100);
  };
}

py::object as_python_cell(Session& session, const Datum& cell) {
  const auto* text = std::get_if<std::string>(&cell);
  const std::optional<Address> address =
      text != nullptr && text->starts_with("0x") ? parse_address(*text) : std::nullopt;
  py::object object;
  if (address && session.runtime().gc().is_in_heap(*address) &&
      fmt::format("{}", *address) == *text)
    Findings().attempt("a cell", [&] { object = session.object(*address); });
  return object ? object : to_python(cell);
}

}  // namespace

py::tuple run_query(Session& session, const std::string& sql, const py::list& values) {
  std::vector<Datum> bound;
  for (const py::handle each : values) bound.push_back(as_datum(each));
  Findings findings;
  std::vector<std::string> columns;
  std::vector<std::vector<Datum>> found;
  {
    const py::gil_scoped_release released;
    const HeapGraph* graph = nullptr;
    query::Query running(
        {session.runtime(),
         [&]() -> auto& { return *(graph = &session.dump().graph(session.jobs())); },
         session.jobs(), signal_checker()},
        sql, findings, bound);
    columns = running.columns();
    while (auto row = running.next_row()) found.push_back(std::move(*row));
    if (graph != nullptr) findings.add_all(graph->findings());
  }
  py::list names;
  for (const std::string& each : columns) names.append(to_text(each));
  py::list rows;
  for (std::vector<Datum>& row : found) {
    py::list cells;
    for (const Datum& each : std::exchange(row, {})) cells.append(as_python_cell(session, each));
    rows.append(cells);
  }
  return py::make_tuple(names, rows, to_python(findings));
}

}  // namespace vmcore::python
