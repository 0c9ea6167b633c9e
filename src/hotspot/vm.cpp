#include "hotspot/vm.hpp"

#include "hotspot/class_files/class_file_reader.hpp"
#include "hotspot/classes/class_graph.hpp"
#include "hotspot/classes/class_slots.hpp"
#include "hotspot/classes/field_lists.hpp"
#include "hotspot/classes/hierarchy.hpp"
#include "hotspot/classes/loader_graph.hpp"
#include "hotspot/classes/metadata.hpp"
#include "hotspot/code/generated_code.hpp"
#include "hotspot/code/metadata_size.hpp"
#include "hotspot/crash/crash_reader.hpp"
#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/pause/pause.hpp"
#include "hotspot/gc/pause/paused_heap.hpp"
#include "hotspot/integrity.hpp"
#include "hotspot/jfr/recorder.hpp"
#include "hotspot/native_names.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/objects/references.hpp"
#include "hotspot/roots/jni_references.hpp"
#include "hotspot/roots/links.hpp"
#include "hotspot/threads/backtraces.hpp"
#include "hotspot/threads/thread_reader.hpp"
#include "hotspot/vitals/vitals.hpp"
#include "hotspot/vm/flags.hpp"
#include "hotspot/vm/identity.hpp"
#include "hotspot/vm/settings.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "hotspot/vm/vm_structs.hpp"
#include "vmcore/elf/native_code.hpp"
#include "vmcore/hotspot/hotspot.hpp"
#include "vmcore/model/crash.hpp"
#include "vmcore/model/parts/code_reader.hpp"
#include "vmcore/model/parts/jni_reader.hpp"

namespace vmcore::hotspot {

std::optional<VmInfo> recognize(const Process& process) {
  return find_libjvm(process) != nullptr ? std::optional(VmInfo{.name = "HotSpot"}) : std::nullopt;
}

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
  offer_parts();
  table_.add_scalar("OopHandle", {Scalar::Kind::pointer});
  manifest_.supplement(table_, findings);
  Findings reported_with_the_version;
  reported_with_the_version.attempt("the release",
                                    [&] { release_ = {read_java_release(*this), &findings}; });
  if (release_.major > capability("quirks").constant("Quirk::newest_known_release")) {
    findings.add({FindingKind::unknown_release, Severity::note, Address(),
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
  offer_parts();
  // That the classes cannot be read is among these.
  findings.add_all(other.findings_);
}

Vm::~Vm() = default;

void Vm::offer_parts() {
  settings_ = std::make_unique<Settings>(*this);
  native_names_ = open_native_names(*this);
  vitals_ = std::make_unique<VmVitals>(*this);
  offer({.launch = settings_.get(),
         .classes = this,
         .objects = this,
         .flags = settings_.get(),
         .gc = this,
         .native_names = native_names_.get(),
         .vitals = vitals_.get(),
         .links = [this]() -> auto& { return links_.get([&] { return open_links(*this); }); },
         .threads = [this]() -> auto& { return observed_threads(); },
         .integrity = [this]() -> auto& {
           return integrity_.get([&] { return open_integrity(*this); });
         },
         .flight_recorder = [this] { return open_flight_recorder(*this); },
         .exceptions = [this] { return open_exception_reader(*this); },
         .code = [this] { return open_code_reader(*this); },
         .jni = [this] { return open_jni_reader(*this); },
         .class_files = [this] { return open_class_file_reader(*this); },
         .crash = [this](Findings& findings) { return read_crash(*this, findings); }});
}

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
  return info_.get([&] {
    auto info = std::make_unique<VmInfo>(read_vm_info(*this));
    findings_.attempt("the collector's name",
                      [&] { info->collector = find_collector(*this).name; });
    return info;
  });
}

const std::optional<GcState>& Vm::pause() const {
  return pause_.get([&] { return std::make_unique<std::optional<GcState>>(read_pause(*this)); });
}

std::optional<std::uint64_t> Vm::max_heap_bytes() const {
  return settings_->max_heap_bytes();
}

std::optional<GcState> Vm::gc_state() const {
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
  return {references().width(), references().base(),    references().shift(),
          header.alignment,     header.length_offset(), references().has_barrier()};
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

const ObservedThreads& Vm::observed_threads() const {
  return threads_.get([&] { return open_threads(*this); });
}

std::uint64_t Vm::metadata_bytes(const JavaClass& java_class) const {
  return read_metadata_bytes(*this, java_class);
}

Address Vm::resolve(Address pointer, Address slot) const {
  return references().from_wide(pointer.value(), slot);
}

Address Vm::in_root_slot(Address slot) const {
  return references().in_root_slot(slot);
}

Moving Vm::moving() const {
  return find_collector(*this).moving;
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

const elf::NativeCode& Vm::native_code() const {
  return native_code_.make(process_);
}

const Metadata& Vm::metadata() const {
  return metadata_.make(*this);
}

const References& Vm::references() const {
  return references_.get([&] {
    return std::make_unique<References>(*this, find_collector(*this).open_barrier,
                                        paused_heap_ ? paused_heap_->barrier.get() : nullptr);
  });
}

const ObjectDecoder& Vm::objects() const {
  return objects_.make(*this);
}

const ThreadList& Vm::thread_list() const {
  return thread_list_.make(*this);
}

}  // namespace vmcore::hotspot
