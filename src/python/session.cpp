#include "python/session.hpp"

#include "python/handles.hpp"
#include "vmcore/base/names.hpp"
#include "vmcore/model/collections.hpp"

namespace vmcore::python {
namespace {

/// A class of vmcore.values.
const char* python_class_of(const Runtime& runtime, const JavaClass& java_class) {
  if (java_class.is_array) return "Array";
  if (java_class.name == "java.lang.String") return "String";
  if (is_box(java_class)) return "Box";
  const std::optional<CollectionKind> kind = collection_kind(runtime, java_class);
  if (!kind) return "Object";
  if (kind == CollectionKind::set) return "Set";
  return kind == CollectionKind::map ? "Map" : "List";
}

/// Functions written in C, such as those of `re`, take only a real str, and one cannot read its
/// text late. Their TypeError quotes this name, which is not the type's `__name__`.
void advise_str_in_type_errors(py::handle type) {
  reinterpret_cast<PyTypeObject*>(type.ptr())->tp_name = "String (use str() for its text)";
}

}  // namespace

Session::Session(const std::filesystem::path& core, OpenOptions options, unsigned jobs)
    : dump_(core, std::move(options)), memory_(dump_.process().memory), jobs_(jobs) {
  if (dump_.has_lost_vm()) return;
  runtime_ = &dump_.runtime();
  memory_ = MemoryWindow(runtime_->memory());
}

py::handle Session::owner() {
  if (!owner_) owner_ = py::cast(this, py::return_value_policy::reference).ptr();
  return owner_;
}

const JavaClass& Session::java_class(std::size_t id) const {
  const ClassTable& classes = runtime().classes();
  if (id >= classes.size()) throw py::index_error("no class has that id");
  return classes[id];
}

Session::ClassView& Session::view_of(const JavaClass& java_class) {
  if (views_.empty()) views_.resize(runtime().classes().size());
  return views_.at(java_class.id);
}

py::object Session::read_field(Address holder, const JavaClass& java_class, py::handle name) {
  ClassView& view = view_of(java_class);
  const JavaField& field =
      view.last_name.is(name) ? *view.last_field : find_field(java_class, name);
  // A subclass of str could refer to the session, in a cycle that Python's collector cannot see.
  if (&field != view.last_field && PyUnicode_CheckExact(name.ptr())) {
    view.last_name = py::reinterpret_borrow<py::object>(name);
    view.last_field = &field;
  }
  const Address slot = holder + field.offset;
  const std::uint8_t* bytes = field.kind == JavaKind::int32 || field.kind == JavaKind::int64
                                  ? memory_.find(slot, kWord)
                                  : nullptr;
  if (bytes == nullptr) return value(runtime().object_reader().read_value(slot, field.kind));
  return owned(PyLong_FromLongLong(field.kind == JavaKind::int32 ? load<std::int32_t>(bytes)
                                                                 : load<std::int64_t>(bytes)));
}

const JavaField& Session::find_field(const JavaClass& java_class, py::handle name) {
  ClassView& view = view_of(java_class);
  if (!view.field_indexes) {
    const py::dict indexes;
    const std::vector<const JavaField*> fields = instance_fields(runtime(), java_class);
    // Interned like the names in a script, so that a lookup compares no text.
    const py::object intern = py::module_::import("sys").attr("intern");
    for (std::size_t i = 0; i < fields.size(); ++i) indexes[intern(to_text(fields[i]->name))] = i;
    view.fields = fields;
    view.field_indexes = indexes;
  }
  if (!PyUnicode_Check(name.ptr())) {
    throw py::type_error("this object is no array or known collection; name one of its fields");
  }
  if (PyObject* index = PyDict_GetItem(view.field_indexes.ptr(), name.ptr())) {
    return *view.fields[PyLong_AsSize_t(index)];
  }
  const std::string typed = py::str(name);
  NearestName nearest(typed);
  for (const JavaField* each : view.fields) nearest.consider(each->name);
  throw UsageError(
      FindingKind::unknown_field,
      fmt::format("a {} has no field {}{}", java_class.name, typed, nearest.suggestion()));
}

const StringReader& Session::strings() {
  if (!strings_) strings_.emplace(runtime());
  return *strings_;
}

py::object Session::object(Address address) {
  return address ? object(address, *runtime().object_reader().read_header(address).java_class)
                 : py::none();
}

py::object Session::object(Address address, const JavaClass& java_class) {
  ClassView& view = view_of(java_class);
  if (!view.type) {
    view.type = py::module_::import("vmcore.values").attr(python_class_of(runtime(), java_class));
    if (java_class.name == "java.lang.String") advise_str_in_type_errors(view.type);
  }
  return make_handle(view.type, *this, address, java_class);
}

py::object Session::value(Value value) {
  switch (value.kind) {
    case JavaKind::reference:
      return object(value.address());
    case JavaKind::int32:
    case JavaKind::int64:
      return owned(PyLong_FromLongLong(value.integer()));
    default:
      return to_python(value.datum());
  }
}

}  // namespace vmcore::python
