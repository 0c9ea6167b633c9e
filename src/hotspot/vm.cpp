#include "hotspot/vm.hpp"

#include "hotspot/classes/class_graph.hpp"
#include "hotspot/classes/class_slots.hpp"
#include "hotspot/classes/field_lists.hpp"
#include "hotspot/classes/hierarchy.hpp"
#include "hotspot/classes/metadata.hpp"
#include "hotspot/crash/crash_reader.hpp"
#include "hotspot/crash/thread_records.hpp"
#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/object_decoder.hpp"
#include "hotspot/gc/pause/pause.hpp"
#include "hotspot/gc/pause/paused_heap.hpp"
#include "hotspot/gc/references.hpp"
#include "hotspot/integrity.hpp"
#include "hotspot/jfr/recorder.hpp"
#include "hotspot/roots/links.hpp"
#include "hotspot/roots/loader_graph.hpp"
#include "hotspot/stack/thread_reader.hpp"
#include "hotspot/vm/areas.hpp"
#include "hotspot/vm/flags.hpp"
#include "hotspot/vm/identity.hpp"
#include "hotspot/vm/perf_data.hpp"
#include "hotspot/vm/properties.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "hotspot/vm/vm_structs.hpp"
#include "vmcore/hotspot/hotspot.hpp"
#include "vmcore/hotspot/serviceability.hpp"

namespace vmcore::hotspot {

std::unique_ptr<Runtime> open(const Process& process, const std::filesystem::path& structs,
                              Findings& findings, const Log& log) {
  const Module* libjvm = find_libjvm(process);
  if (libjvm == nullptr) return nullptr;
  Manifest manifest = Manifest::built_in("hotspot");
  if (!structs.empty()) manifest.override_with(structs);
  auto vm = std::make_unique<Vm>(process, *libjvm, std::move(manifest), findings, log);
  vm->read_paused_heap();
  return vm;
}

Vm::Vm(const Process& process, const Module& libjvm, Manifest manifest, Findings& findings, Log log)
    : process_(process),
      libjvm_(libjvm),
      findings_(findings),
      log_(std::move(log)),
      manifest_(std::move(manifest)),
      table_(read_vm_structs(process, libjvm, findings)) {
  manifest_.supplement(table_, findings);
  Findings reported_with_the_version;
  reported_with_the_version.attempt("the release",
                                    [&] { release_ = {read_java_release(*this), &findings}; });
  if (release_.major > capability("quirks").constant("Quirk::newest_known_release")) {
    findings.add({"unknown_release", Severity::note, Address(),
                  fmt::format("JDK {} is newer than any that this program knows, so what looks "
                              "damaged may only have changed",
                              release_.major)});
  }
  log_("field table: {} types and {} constants from {}", table_.types().size(),
       table_.constants().size(), libjvm.path);
}

Vm::Vm(const Vm& other, Findings& findings)
    : process_(other.process_),
      libjvm_(other.libjvm_),
      findings_(findings),
      log_(other.log_),
      manifest_(other.manifest_),
      table_(other.table_),
      release_(other.release_) {
  // That the classes cannot be read is among these.
  findings.add_all(other.findings_);
}

Vm::~Vm() = default;

void Vm::read_paused_heap() {
  bool is_paused = false;
  Findings reported_on_use;
  reported_on_use.attempt("the pause", [&] { is_paused = is_in_gc_pause(); });
  if (!is_paused) return;
  as_stored_.reset(new Vm(*this, findings_as_stored_));
  as_stored_->pause_.make(pause());
  paused_heap_ = std::make_unique<PausedHeap>(read_heap_in_pause(*as_stored_));
  if (paused_heap_->memory) memory_ = &*paused_heap_->memory;
}

const VmInfo& Vm::vm() const {
  return info_.get([&] { return std::make_unique<VmInfo>(read_vm_info(*this)); });
}

CommandLine Vm::command_line() const {
  return read_command_line(*this);
}

std::vector<Setting> Vm::flags() const {
  return vm_flags().all();
}

std::vector<Setting> Vm::counters() const {
  return read_perf_counters(*this);
}

const std::optional<GcState>& Vm::pause() const {
  return pause_.get([&] { return std::make_unique<std::optional<GcState>>(read_pause(*this)); });
}

std::optional<GcState> Vm::gc() const {
  return read_gc_state(as_stored_ ? *as_stored_ : *this);
}

bool Vm::is_heap_in_doubt() const {
  return is_in_gc_pause() && (!paused_heap_ || paused_heap_->is_in_doubt());
}

const ClassTable& Vm::classes() const {
  return classes_.get([&] { return read_class_graph(*this); });
}

const std::vector<JavaField>& Vm::declared_fields(const JavaClass& java_class) const {
  return fields_.make(*this).of(java_class);
}

std::vector<Slot> Vm::class_slots(const JavaClass& java_class, SlotState state) const {
  return slots_.make(*this).of(java_class, state);
}

const JavaClass* Vm::class_of_mirror(Address mirror) const {
  return objects().class_of_mirror(mirror);
}

std::vector<const JavaClass*> Vm::interfaces(const JavaClass& java_class) const {
  return hierarchy().interfaces(java_class);
}

const JavaClass* Vm::element_class(const JavaClass& array) const {
  return hierarchy().element_class(array);
}

ReferenceFormat Vm::reference_format() const {
  const HeaderFormat& header = objects().format();
  return {references().width(), references().base(), references().shift(), header.alignment,
          header.length_offset()};
}

ObjectHeader Vm::read_header(Address object) const {
  return objects().read(object);
}

Value Vm::read_value(Address slot, JavaKind kind) const {
  if (kind == JavaKind::reference) return {kind, references().in_heap_slot(slot).value()};
  return {kind, static_cast<std::uint64_t>(memory().integer(slot, size_of(kind), false))};
}

bool Vm::is_in_heap(Address address) const {
  return references().heap_range().contains(address);
}

const Heap& Vm::heap() const {
  return heap_.get([&] { return open_heap(*this); });
}

const ObjectLinks& Vm::links() const {
  return links_.get([&] { return open_links(*this); });
}

const ThreadReader& Vm::threads() const {
  return observed_threads();
}

const ObservedThreads& Vm::observed_threads() const {
  return threads_.get([&] { return open_threads(*this); });
}

std::string Vm::vm_thread_name(const OsThread& thread) const {
  return ThreadRecords(*this).name_of(thread);
}

std::optional<Crash> Vm::crash(Findings& findings) const {
  return read_crash(*this, findings);
}

const Integrity& Vm::integrity() const {
  return integrity_.get([&] { return open_integrity(*this); });
}

std::optional<VmArea> Vm::area_at(Address address) const {
  return find_vm_area(*this, address);
}

std::shared_ptr<const FlightRecorder> Vm::flight_recorder() const {
  return open_flight_recorder(*this);
}

std::vector<Setting> Vm::properties(Findings& findings) const {
  return read_system_properties(*this, findings);
}

std::optional<std::uint64_t> Vm::max_heap_bytes() const {
  for (const Setting& flag : flags()) {
    const auto* bytes = std::get_if<std::uint64_t>(&flag.value);
    if (flag.name == "MaxHeapSize" && bytes != nullptr) return *bytes;
  }
  return std::nullopt;
}

std::uint64_t Vm::metadata_bytes(const JavaClass& java_class) const {
  return hotspot::metadata_bytes(*this, java_class);
}

bool Vm::reports_error(const Frame& frame) const {
  constexpr std::array<std::string_view, 5> kPrefixes{"os::abort(", "VMError::", "report_fatal(",
                                                      "report_vm_", "report_java_out_of_memory("};
  return std::ranges::any_of(
      kPrefixes, [&](std::string_view prefix) { return frame.symbol.starts_with(prefix); });
}

std::string_view Vm::thread_that_runs(const Frame& frame) const {
  return frame.symbol == "WatcherThread::run()" ? "VM Periodic Task Thread" : "";
}

const Flags& Vm::vm_flags() const {
  return flags_.get([&] { return std::make_unique<Flags>(capability("flags"), findings_); });
}

const Hierarchy& Vm::hierarchy() const {
  return hierarchy_.make(*this);
}

const LoaderGraph& Vm::loaders() const {
  return loaders_.make(*this);
}

const Metadata& Vm::metadata() const {
  return metadata_.make(*this);
}

const References& Vm::references() const {
  return references_.make(*this);
}

const ObjectDecoder& Vm::objects() const {
  return objects_.make(*this);
}

const ThreadList& Vm::thread_list() const {
  return thread_list_.make(*this);
}

}  // namespace vmcore::hotspot
