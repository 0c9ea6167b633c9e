#include <array>
#include <utility>

#include "python/handles.hpp"

namespace vmcore::python {
namespace {

struct Stream {
  PyObject base;
  PyObject* owner;
  NextItem* next;
  // A loop still holds the last item when it asks for the next, but not the one before.
  PyObject* last;
  PyObject* before_last;
};

Stream& as_stream(PyObject* self) {
  return *reinterpret_cast<Stream*>(self);
}

PyObject* next_of_stream(PyObject* self) {
  return guarded([&] {
    Stream& stream = as_stream(self);
    auto spare = py::reinterpret_steal<py::object>(std::exchange(stream.before_last, nullptr));
    if (spare && spare.ref_count() != 1) spare = {};
    py::object item = (*stream.next)(spare);
    // Null, unless making the item ran Python code that used this stream.
    Py_XDECREF(std::exchange(stream.before_last, std::exchange(stream.last, item.inc_ref().ptr())));
    return item;
  });
}

int traverse_stream(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  for (PyObject* held : {as_stream(self).owner, as_stream(self).last, as_stream(self).before_last})
    Py_VISIT(held);
  return 0;
}

void free_stream(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  delete as_stream(self).next;
  for (PyObject* held : {as_stream(self).last, as_stream(self).before_last, as_stream(self).owner})
    Py_XDECREF(held);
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

py::object make_stream(py::handle owner, NextItem next) {
  py::object stream = owned(PyType_GenericAlloc(stream_type(), 0));
  as_stream(stream.ptr()).next = new NextItem(std::move(next));
  as_stream(stream.ptr()).owner = owner.inc_ref().ptr();
  return stream;
}

}  // namespace vmcore::python
