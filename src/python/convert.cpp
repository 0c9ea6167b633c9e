#include "python/convert.hpp"

#include "vmcore/base/text.hpp"

namespace vmcore::python {
namespace {

const char* exception_name(const Error& error) {
  if (dynamic_cast<const MissingMemory*>(&error) != nullptr) return "MissingMemory";
  if (dynamic_cast<const CorruptData*>(&error) != nullptr) return "CorruptData";
  if (dynamic_cast<const UsageError*>(&error) == nullptr) return "InputError";
  return name_of(error.kind()).starts_with("unknown_") ? "UnknownName" : "UsageError";
}

}  // namespace

py::object to_text(std::string_view text) {
  return owned(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

py::object to_python(const Datum& datum) {
  return std::visit(
      []<class T>(const T& content) -> py::object {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return py::none();
        } else if constexpr (std::is_same_v<T, Address>) {
          return py::int_(content.value());
        } else if constexpr (std::is_same_v<T, std::string>) {
          return to_text(content);
        } else {
          return py::cast(content);
        }
      },
      datum);
}

py::list to_python(const Findings& findings) {
  py::list all;
  if (findings.complete()) return all;
  for (const Finding& each : findings.list()) {
    all.append(py::make_tuple(name_of(each.kind), name_of(each.severity), each.address.value(),
                              to_text(each.message)));
  }
  return all;
}

void set_python_error(const Error& error) {
  const auto* damage = dynamic_cast<const CorruptData*>(&error);
  const py::object type = py::module_::import("vmcore.errors").attr(exception_name(error));
  const py::object message = to_text(escape_for_terminal(error.what()));
  const py::object raised = damage != nullptr
                                ? type(message, name_of(error.kind()), damage->address().value())
                                : type(message, name_of(error.kind()));
  PyErr_SetObject(type.ptr(), raised.ptr());
}

void set_python_error() {
  try {
    try {
      throw;
    } catch (const Error& error) {
      set_python_error(error);
    }
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const py::builtin_exception& error) {
    error.set_error();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

}  // namespace vmcore::python
