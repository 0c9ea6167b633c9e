#include <array>

#include "python/handles.hpp"
#include "vmcore/model/collections.hpp"
#include "vmcore/model/display.hpp"

namespace vmcore::python {
namespace {

struct Handle {
  PyObject base;
  Session* session;
  Address address;
  const JavaClass* java_class;

  Object object() const { return {session->runtime(), address}; }
};

Handle& as_handle(PyObject* self) {
  return *reinterpret_cast<Handle*>(self);
}

Collection collection_of(const Handle& self) {
  if (const std::optional<Collection> collection = Collection::of(self.object()))
    return *collection;
  throw UsageError(FindingKind::unreadable_collection,
                   fmt::format("the {} at {} wraps a collection that is not known; read its fields",
                               self.java_class->name, self.address));
}

py::object read_address(const Handle& self) {
  return owned(PyLong_FromUnsignedLongLong(self.address.value()));
}

py::object read_dump(const Handle& self) {
  return py::reinterpret_borrow<py::object>(self.session->owner());
}

py::object read_class_id(const Handle& self) {
  return py::int_(self.java_class->id);
}

py::object read_size(const Handle& self) {
  return py::int_(self.object().bytes());
}

py::object read_field(const Handle& self, py::handle name) {
  return self.session->read_field(self.address, *self.java_class, name);
}

py::object read_text(const Handle& self) {
  return to_text(self.session->strings().text(self.object()));
}

py::object read_display(const Handle& self) {
  const std::optional<std::string> text = display_text(self.object(), StringReader::kWhole);
  return text ? to_text(*text) : py::none();
}

py::object read_length(const Handle& self) {
  return py::int_(self.java_class->is_array ? self.object().length() : collection_of(self).size());
}

py::object read_element(const Handle& self, py::handle index) {
  const auto at = index.cast<std::uint32_t>();
  return self.java_class->is_array ? self.session->value(self.object().element(at))
                                   : self.session->object(collection_of(self).element(at));
}

py::object read_array_bytes(const Handle& self) {
  const Object array = self.object();
  std::vector<std::uint8_t> scratch;
  return py::bytes(as_text(array.element_bytes(0, array.length(), scratch)));
}

/// A map gives pairs.
py::object read_items(const Handle& self) {
  Session* session = self.session;
  if (self.java_class->is_array) {
    return make_stream(
        session->owner(), [session, array = self.object(), index = 0U](py::handle) mutable {
          return index < array.length() ? session->value(array.element(index++)) : py::object();
        });
  }
  const Collection collection = collection_of(self);
  const bool is_map = collection.kind() == CollectionKind::map;
  return make_stream(
      session->owner(), [session, is_map, next = collection.items()](py::handle) -> py::object {
        const std::optional<CollectionItem> item = next();
        if (!item) return {};
        if (!is_map) return session->object(item->value);
        return py::make_tuple(session->object(item->key), session->object(item->value));
      });
}

template <py::object (*kRead)(const Handle&)>
PyObject* as_getter(PyObject* self, void* /*closure*/) {
  return guarded([&] { return kRead(as_handle(self)); });
}

template <py::object (*kRead)(const Handle&)>
PyObject* as_method(PyObject* self, PyObject* /*unused*/) {
  return as_getter<kRead>(self, nullptr);
}

template <py::object (*kRead)(const Handle&, py::handle)>
PyObject* with_argument(PyObject* self, PyObject* argument) {
  return guarded([&] { return kRead(as_handle(self), argument); });
}

int traverse_handle(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  if (Session* session = as_handle(self).session) Py_VISIT(session->owner().ptr());
  return 0;
}

void free_handle(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  as_handle(self).session->owner().dec_ref();
  type->tp_free(self);
  Py_DECREF(type);
}

}  // namespace

void add_handle_type(const py::module_& module) {
  static std::array getters{
      PyGetSetDef{"address", as_getter<read_address>},
      PyGetSetDef{"bytes", as_getter<read_size>, nullptr, "Its own size in the heap."},
      PyGetSetDef{"dump", as_getter<read_dump>}, PyGetSetDef{"_class_id", as_getter<read_class_id>},
      PyGetSetDef{}};
  static std::array methods{PyMethodDef{"_text", as_method<read_text>, METH_NOARGS},
                            PyMethodDef{"_display", as_method<read_display>, METH_NOARGS},
                            PyMethodDef{"_length", as_method<read_length>, METH_NOARGS},
                            PyMethodDef{"_items", as_method<read_items>, METH_NOARGS},
                            PyMethodDef{"_array_bytes", as_method<read_array_bytes>, METH_NOARGS},
                            PyMethodDef{"_element", with_argument<read_element>, METH_O},
                            PyMethodDef{"_field", with_argument<read_field>, METH_O},
                            PyMethodDef{}};
  static std::array slots{slot(Py_mp_subscript, with_argument<read_field>),
                          slot(Py_tp_traverse, traverse_handle),
                          slot(Py_tp_dealloc, free_handle),
                          PyType_Slot{Py_tp_getset, getters.data()},
                          PyType_Slot{Py_tp_methods, methods.data()},
                          PyType_Slot{}};
  static PyType_Spec spec{"vmcore._native.Handle", sizeof(Handle), 0,
                          Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC |
                              Py_TPFLAGS_DISALLOW_INSTANTIATION,
                          slots.data()};
  module.attr("Handle") = owned(PyType_FromSpec(&spec));
}

py::object make_handle(py::handle type, Session& session, Address address,
                       const JavaClass& java_class) {
  const py::handle owner = session.owner();
  py::object made = owned(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type.ptr()), 0));
  Handle& handle = as_handle(made.ptr());
  handle.session = &session;
  handle.address = address;
  handle.java_class = &java_class;
  owner.inc_ref();
  return made;
}

bool reuse_handle(py::handle spare, Address address, const JavaClass& java_class) {
  if (!spare || as_handle(spare.ptr()).java_class != &java_class) return false;
  as_handle(spare.ptr()).address = address;
  return true;
}

}  // namespace vmcore::python
