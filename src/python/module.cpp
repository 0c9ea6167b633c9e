// The extension under the vmcore package. python/vmcore/_native.pyi describes it.

#include "base/prefetch.hpp"
#include "cli/choices.hpp"
#include "cli/invocation.hpp"
#include "cli/program.hpp"
#include "python/handles.hpp"
#include "python/instances.hpp"
#include "python/sql.hpp"
#include "vmcore/analysis/classes.hpp"
#include "vmcore/analysis/heap_graph.hpp"
#include "vmcore/analysis/structs.hpp"
#include "vmcore/base/names.hpp"
#include "vmcore/base/parallel.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/memory/memory_window.hpp"
#include "vmcore/model/class_iterator.hpp"
#include "vmcore/report/jfr.hpp"

namespace vmcore::python {
namespace {

template <class Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

Session* open_session(const std::string& core, const std::string& sysroot,
                      const std::string& libjvm, const std::string& structs,
                      const std::string& class_path, unsigned jobs, bool verbose, bool uses_cache) {
  const py::gil_scoped_release released;
  return new Session(core,
                     {sysroot, libjvm, structs, verbose ? Log::verbose() : Log(), Progress::hidden,
                      uses_cache, class_path},
                     std::min(jobs != 0 ? jobs : available_cpus(), Limits::kJobs));
}

bool answers_for_one_core(const cli::Request& request) {
  const cli::Command* command = request.command;
  return command != nullptr && command->arguments.find("CORE") != std::string_view::npos &&
         command->name != "script" && command->name != "shell" &&
         !request.options.contains("help") && !request.options.contains("version");
}

py::bytes run_command(const Session& session, const py::list& line) {
  std::vector<std::string> words;
  for (const py::handle word : line) words.push_back(word.cast<std::string>());
  report::Output output;
  without_gil([&] {
    cli::Request request = cli::parse_command_line(words);
    const cli::Command* command = request.command;
    if (!answers_for_one_core(request) || command->name != words.at(0)) {
      throw UsageError(FindingKind::bad_arguments,
                       "run() takes a command that answers for one core");
    }
    request.options.try_emplace("jobs", std::to_string(session.jobs()));
    // A script is given the data. Only the page that `report` writes is made to be passed on.
    if (command->name != "report") request.options.try_emplace("show-secrets");
    cli::Invocation invocation(request, output, &session.dump(), report::JsonDialect::python);
    command->run(invocation);
  });
  return output.text();
}

py::list class_ids(const std::vector<const JavaClass*>& classes) {
  py::list ids;
  for (const JavaClass* each : classes) ids.append(each->id);
  return ids;
}

py::object id_or_none(const JavaClass* java_class) {
  return java_class != nullptr ? py::object(py::int_(java_class->id)) : py::none();
}

py::list find_classes(const Session& session, const std::string& name) {
  return class_ids(without_gil([&] { return cli::classes_argument(session.runtime(), name); }));
}

py::object source_of_class(const Session& session, std::size_t id) {
  const std::optional<std::string> source = source_of(session.runtime(), session.java_class(id));
  return source ? to_text(*source) : py::none();
}

py::tuple describe_class(const Session& session, std::size_t id) {
  const JavaClass& type = session.java_class(id);
  return py::make_tuple(to_text(type.name), type.address.value(), id_or_none(type.super),
                        type.loader.value(), type.mirror.value(), type.hidden, type.is_array);
}

py::list declared_fields(const Session& session, std::size_t id) {
  py::list fields;
  for (const JavaField& each :
       session.runtime().class_reader().declared_fields(session.java_class(id))) {
    fields.append(py::make_tuple(to_text(each.name), to_text(each.type), each.offset,
                                 each.is_static, each.injected));
  }
  return fields;
}

py::object field_value(Session& session, std::size_t id, std::size_t index, std::uint64_t holder) {
  const Runtime& runtime = session.runtime();
  const JavaClass& owner = session.java_class(id);
  const JavaField& field = runtime.class_reader().declared_fields(owner).at(index);
  return session.value(field.is_static ? static_value(runtime, owner, field)
                                       : Object(runtime, Address(holder)).field(field));
}

py::object class_slots(Session& session, std::size_t id) {
  ClassIterator slots(session.runtime(), session.java_class(id));
  return make_stream(session.owner(), [slots](py::handle) mutable -> py::object {
    const std::optional<Slot> next = slots.next();
    if (!next) return {};
    return py::make_tuple(name_of(next->state), to_text(next->name), next->address.value(),
                          next->referent.value());
  });
}

/// `ids` is None for every class.
py::tuple find_instances(Session& session, const py::object& ids) {
  const ClassTable& classes = session.runtime().classes();
  std::vector<std::uint8_t> wanted(classes.size(), ids.is_none() ? 1 : 0);
  if (!ids.is_none()) {
    for (const py::handle id : ids) wanted.at(id.cast<std::size_t>()) = 1;
  }
  Instances found(std::move(wanted));
  Findings findings;
  without_gil([&] { found.collect(session.runtime().heap(), session.jobs(), findings); });
  auto next = [&session, &classes, found = std::move(found),
               memory = MemoryWindow(session.runtime().memory())](py::handle spare) mutable {
    const Instances::Instance* object = found.next();
    if (object == nullptr) return py::object();
    // The script is likely to read its fields.
    if (const Address soon = found.soon()) load_early(memory.find(soon + kWord, kWord));
    const JavaClass& java_class = classes[object->class_id];
    const Address address(object->address);
    return reuse_handle(spare, address, java_class) ? py::reinterpret_borrow<py::object>(spare)
                                                    : session.object(address, java_class);
  };
  return py::make_tuple(make_stream(session.owner(), std::move(next)), to_python(findings));
}

py::bytes read_memory(const Session& session, std::uint64_t address, std::uint64_t size) {
  std::vector<std::uint8_t> scratch;
  return as_text(session.dump().process().memory.bytes(Address(address), size, scratch));
}

py::tuple describe_vm_field(const Session& session, const std::string& name) {
  const FieldTable& table = session.runtime().field_table();
  const FieldEntry& field = table.field(name);
  return py::make_tuple(to_text(field.qualified_name()), to_text(field.type), field.is_static,
                        field.location, name_of(field.source));
}

py::object read_vm_scalar(const Session& session, const std::string& type, std::uint64_t address) {
  const Runtime& runtime = session.runtime();
  return to_python(read_scalar(runtime.field_table(), runtime.memory(), type, Address(address)));
}

py::object read_field_of_vm(const Session& session, const std::string& name,
                            std::uint64_t address) {
  const Runtime& runtime = session.runtime();
  const FieldTable& table = runtime.field_table();
  return to_python(read_vm_field(table, runtime.memory(), table.field(name), Address(address)));
}

/// Empty for a back end that has been run on real cores.
py::object caveat_of(const Session& session) {
  const std::vector<Finding> findings = session.dump().findings().list();
  const auto found = std::ranges::find(findings, FindingKind::untested_back_end, &Finding::kind);
  return to_text(found != findings.end() ? found->message : "");
}

py::list vm_type_fields(const Session& session, const std::string& name) {
  const FieldTable& table = session.runtime().field_table();
  py::list names;
  for (const TypeEntry* type : table.ancestry(table.type(name).name)) {
    for (const FieldEntry& field : type->fields) {
      if (!field.is_static) names.append(to_text(field.name));
    }
  }
  return names;
}

/// The answer, and the graph's findings.
py::tuple ask_graph(const Session& session, const std::string& question, std::uint64_t address) {
  const HeapGraph* graph = nullptr;
  const Datum answer = without_gil([&, object = Address(address)]() -> Datum {
    graph = &session.dump().graph(session.jobs());
    if (question == "solidity") return std::string(name_of(graph->solidity(object)));
    if (question == "dominator") return graph->dominator(object);
    return graph->retained_bytes(object);
  });
  return py::make_tuple(to_python(answer), to_python(graph->findings()));
}

/// Gives each event's JSON, and then the findings for ever.
py::object read_events(const std::string& path, const std::string& globs, std::uint64_t frames) {
  const auto findings = std::make_shared<Findings>();
  const auto events =
      without_gil([&] { return std::make_shared<jfr::EventReader>(path, globs, *findings); });
  return make_stream(py::none(), [findings, events, frames](py::handle) -> py::object {
    const std::optional<jfr::Event> event = events->next();
    if (!event) return to_python(*findings);
    report::Output output;
    report::JsonWriter json(output, report::JsonDialect::python);
    json.object([&] { report::write_json(json, *event, frames); });
    return to_text(output.text());
  });
}

py::object suggest_name(const std::string& typed, const py::list& names) {
  NearestName nearest(typed);
  for (const py::handle name : names) nearest.consider(name.cast<std::string>());
  return to_text(nearest.suggestion());
}

void translate_error(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    set_python_error(error);
  }
}

void define_module(py::module_& module) {
  py::register_local_exception_translator(translate_error);
  add_handle_type(module);
  add_stream_type(module);
  module.attr("version") = VMCORE_VERSION;
  module.def("printable",
             [](const std::string& text) { return to_text(escape_for_terminal(text)); });
  module.def("suggestion", suggest_name);
  module.def("exit_on_lost_file", cli::exit_on_lost_file_in_script);
  module.def("events", read_events);
  py::class_<Session>(module, "Session")
      .def(py::init(&open_session))
      .def("_run", run_command)
      .def("_query", run_query)
      .def("_damage", [](const Session& self) { return to_python(self.dump().findings()); })
      .def("_find_classes", find_classes)
      .def("_describe_class", describe_class)
      .def("_declared_fields", declared_fields)
      .def("_field_value", field_value)
      .def("_slots", class_slots)
      .def("_interfaces",
           [](const Session& self, std::size_t id) {
             return class_ids(self.runtime().class_reader().interfaces(self.java_class(id)));
           })
      .def("_source", source_of_class)
      .def("_class_of_mirror",
           [](const Session& self, std::uint64_t mirror) {
             return id_or_none(self.runtime().class_reader().class_of_mirror(Address(mirror)));
           })
      .def("_object", [](Session& self, std::uint64_t at) { return self.object(Address(at)); })
      .def("_instances", find_instances)
      .def("_read", read_memory)
      .def("_vm_field", describe_vm_field)
      .def("_vm_scalar", read_vm_scalar)
      .def("_vm_field_value", read_field_of_vm)
      .def("_caveat", caveat_of)
      .def("_vm_type_fields", vm_type_fields)
      .def("_ask_graph", ask_graph);
}

}  // namespace
}  // namespace vmcore::python

PYBIND11_MODULE(_native, module) {
  vmcore::python::define_module(module);
}
