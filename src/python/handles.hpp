#pragma once

#include <functional>

#include "python/session.hpp"

/// The two types that a loop over millions of objects touches. They use Python's C API, whose
/// slots cost a fraction of pybind11's dispatch.
namespace vmcore::python {

/// Adds Handle, the base class of vmcore.Object.
void add_handle_type(const py::module_& module);
/// `type` must be a subclass of Handle.
py::object make_handle(py::handle type, Session& session, Address address,
                       const JavaClass& java_class);
/// Turns a Handle that nobody holds to another object, if that is of the same class.
bool reuse_handle(py::handle spare, Address address, const JavaClass& java_class);

/// Adds Stream, an iterator that makes each Python object only when it is asked for.
void add_stream_type(const py::module_& module);
/// Returns an empty object at the end. `spare` is empty, or an earlier item that nobody else holds.
using NextItem = std::function<py::object(py::handle spare)>;
/// `next` may use whatever `owner` keeps alive.
py::object make_stream(py::handle owner, NextItem next);

/// Runs the body of a slot, which may let no C++ exception out.
template <class Body>
PyObject* guarded(const Body& body) noexcept {
  try {
    return body().release().ptr();
  } catch (...) {
    set_python_error();
    return nullptr;
  }
}

template <class Function>
PyType_Slot slot(int id, Function* function) {
  return {id, reinterpret_cast<void*>(function)};
}

}  // namespace vmcore::python
