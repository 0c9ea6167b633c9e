#pragma once

#include <pybind11/pybind11.h>

#include <string_view>

#include "vmcore/base/datum.hpp"
#include "vmcore/base/finding.hpp"

namespace vmcore::python {

namespace py = pybind11;

/// Takes over the result of a C API call, and throws if that failed.
inline py::object owned(PyObject* result) {
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

py::object to_text(std::string_view text);
/// An address is an int.
py::object to_python(const Datum& datum);
/// A (kind, severity, address, message) for each finding; empty if they leave the answer complete.
py::list to_python(const Findings& findings);

/// Sets Python's error from `error`, which becomes a class of vmcore.errors.
void set_python_error(const Error& error);
/// The same for whatever exception is being handled.
void set_python_error();

}  // namespace vmcore::python
