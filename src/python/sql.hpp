#pragma once

#include "python/session.hpp"

namespace vmcore::python {

/// The columns, the rows and the findings. Ctrl-C stops it.
py::tuple run_query(Session& session, const std::string& sql, const py::list& values);

}  // namespace vmcore::python
