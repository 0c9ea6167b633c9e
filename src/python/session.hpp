#pragma once

#include <optional>

#include "python/convert.hpp"
#include "vmcore/dump/dump.hpp"
#include "vmcore/memory/memory_window.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore::python {

/// The C++ part of a vmcore.Dump. Its caches rely on the GIL.
class Session {
 public:
  Session(const std::filesystem::path& core, OpenOptions options, unsigned jobs);

  const Dump& dump() const { return dump_; }
  const Runtime& runtime() const { return runtime_ != nullptr ? *runtime_ : dump_.runtime(); }
  unsigned jobs() const { return jobs_; }
  /// The Python object that this is a part of. Whatever points here holds a reference to it.
  py::handle owner();

  const JavaClass& java_class(std::size_t id) const;
  /// The nearest instance field of that name. Throws UsageError with a suggestion.
  py::object read_field(Address holder, const JavaClass& java_class, py::handle name);
  const StringReader& strings();

  /// None for null. Throws CorruptData unless a valid header is there.
  py::object object(Address address);
  py::object object(Address address, const JavaClass& java_class);
  py::object value(Value value);

 private:
  /// What makes reading an instance quick, prepared when the first is met.
  struct ClassView {
    py::object type;           // the subclass of Handle for its instances
    py::object field_indexes;  // a dict from names to places in `fields`
    std::vector<const JavaField*> fields;
    py::object last_name;  // a loop asks for it again
    const JavaField* last_field = nullptr;
  };

  ClassView& view_of(const JavaClass& java_class);
  const JavaField& find_field(const JavaClass& java_class, py::handle name);

  Dump dump_;
  const Runtime* runtime_ = nullptr;  // null if the core is cut too short to have one
  MemoryWindow memory_;
  unsigned jobs_;
  py::handle owner_;
  std::vector<ClassView> views_;
  std::optional<StringReader> strings_;
};

}  // namespace vmcore::python
