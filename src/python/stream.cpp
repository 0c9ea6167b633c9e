#include <array>

#include "python/handles.hpp"

namespace vmcore::python {
namespace {

struct Stream {
  PyObject base;
  PyObject* owner;
  std::function<py::object()>* next;
};

Stream& as_stream(PyObject* self) {
  return *reinterpret_cast<Stream*>(self);
}

PyObject* next_of_stream(PyObject* self) {
  return guarded(*as_stream(self).next);
}

int traverse_stream(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(as_stream(self).owner);
  return 0;
}

void free_stream(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  delete as_stream(self).next;
  Py_XDECREF(as_stream(self).owner);
  type->tp_free(self);
  Py_DECREF(type);
}

PyTypeObject* stream_type() {
  static std::array slots{slot(Py_tp_iter, PyObject_SelfIter), slot(Py_tp_iternext, next_of_stream),
                          slot(Py_tp_traverse, traverse_stream), slot(Py_tp_dealloc, free_stream),
                          PyType_Slot{}};
  static PyType_Spec spec{
      "vmcore._native.Stream", sizeof(Stream), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
  static PyObject* const type = owned(PyType_FromSpec(&spec)).release().ptr();
  return reinterpret_cast<PyTypeObject*>(type);
}

}  // namespace

void add_stream_type(const py::module_& module) {
  module.attr("Stream") = py::handle(reinterpret_cast<PyObject*>(stream_type()));
}

py::object make_stream(py::handle owner, std::function<py::object()> next) {
  py::object stream = owned(PyType_GenericAlloc(stream_type(), 0));
  as_stream(stream.ptr()).next = new std::function(std::move(next));
  as_stream(stream.ptr()).owner = owner.inc_ref().ptr();
  return stream;
}

}  // namespace vmcore::python
