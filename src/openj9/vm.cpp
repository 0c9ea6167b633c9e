#include "openj9/vm.hpp"

#include "openj9/classes/class_fields.hpp"
#include "openj9/classes/class_segments.hpp"
#include "openj9/classes/class_slots.hpp"
#include "openj9/ddr/scalars.hpp"
#include "openj9/exceptions.hpp"
#include "openj9/heap/collector.hpp"
#include "openj9/heap/unfinished_copies.hpp"
#include "openj9/identity.hpp"
#include "openj9/integrity.hpp"
#include "openj9/native_names.hpp"
#include "openj9/objects.hpp"
#include "openj9/roots/links.hpp"
#include "openj9/strings.hpp"
#include "openj9/system_dump.hpp"
#include "openj9/threads/thread_reader.hpp"

namespace vmcore::openj9 {

Vm::Vm(Process process, Address ras, FieldTable table, Manifest manifest, Findings& findings)
    : process_(std::move(process)),
      memory_(process_.memory),
      findings_(findings),
      ras_(ras),
      manifest_(std::move(manifest)),
      table_(std::move(table)),
      collector_(std::make_unique<Collector>(*this)),
      names_(std::make_unique<OpenJ9Names>(*this)) {
  offer(
      {.launch = this,
       .classes = this,
       .objects = this,
       .gc = collector_.get(),
       .native_names = names_.get(),
       .links = [this]() -> const ObjectLinks& { return object_links(); },
       .threads = [this]() -> const ThreadReader& { return thread_reader(); },
       .integrity = [this]() -> const Integrity& {
         return integrity_.get([&] { return open_integrity(*this); });
       },
       .exceptions = [this] { return open_exceptions(*this); },
       .crash =
           [this](Findings& of_crash) { return read_crash(*this, dump_event_.get(), of_crash); }});
  manifest_.supplement(table_, findings);
  Findings met_again_by_the_readers;
  met_again_by_the_readers.attempt("the size of a reference", [&] {
    describe_reference_scalars(table_, compresses_references() ? 4 : kWord);
  });
  findings.attempt("why the VM wrote the dump", [&] {
    if (const std::optional<DumpEvent> event = find_dump_event(*this))
      dump_event_ = std::make_unique<DumpEvent>(*event);
    undo_fork(*this, dump_event_.get(), process_);
  });
  met_again_by_the_readers.attempt("the scavenger's copies", [&] {
    if (process_.threads.empty() ||
        collector_->gc_state().value_or(GcState()).kind != GcKind::young)
      return;
    copies_ = std::make_unique<UnfinishedCopies>(*this);
    memory_ = copies_->finished_in(memory_);
  });
}

Vm::~Vm() = default;

std::span<const AddressRange> Vm::finished_copies() const {
  return copies_ ? std::span(copies_->ranges()) : std::span<const AddressRange>();
}

bool Vm::was_asked_to_dump() const {
  return dump_event_ && dump_event_->reason != DumpReason::fault &&
         dump_event_->reason != DumpReason::abort;
}

StructPtr Vm::java_vm() const {
  return ras().follow(capability("anchor").member("J9RAS::vm"));
}

StructPtr Vm::gc_extensions() const {
  return java_vm().follow(capability("collector").member("J9JavaVM::gcExtensions"));
}

const ClassSlots& Vm::slots() const {
  return slots_.make(*this);
}

const std::vector<ThreadRecord>& Vm::thread_list() const {
  return thread_list_.get(
      [&] { return std::make_unique<std::vector<ThreadRecord>>(read_thread_list(*this)); });
}

const Threads& Vm::thread_reader() const {
  return threads_.make(*this);
}

const Links& Vm::object_links() const {
  return links_.make(*this);
}

bool Vm::compresses_references() const {
  const Capability fields = capability("reference_mode");
  const auto is_set = [&](std::string_view key) {
    return fields.has(key) && fields.constant(key) != 0;
  };
  if (!is_set("DDRAlgorithmVersions::MIXED_REFERENCE_MODE")) {
    return is_set("J9BuildFlags::J9VM_GC_COMPRESSED_POINTERS");
  }
  return (java_vm().integer(fields.member("J9JavaVM::extendedRuntimeFlags2")) &
          fields.constant("J9Consts::J9_EXTENDED_RUNTIME2_COMPRESS_OBJECT_REFERENCES")) != 0;
}

const VmInfo& Vm::vm() const {
  return info_.get([&] { return std::make_unique<VmInfo>(read_vm_info(*this)); });
}

CommandLine Vm::command_line() const {
  return read_command_line(*this);
}

std::vector<Setting> Vm::properties(Findings& findings) const {
  return read_properties(*this, findings);
}

const ClassTable& Vm::classes() const {
  return classes_.get([&] { return read_class_segments(*this); });
}

const std::vector<JavaField>& Vm::declared_fields(const JavaClass& java_class) const {
  return fields_.make(*this).of(java_class);
}

std::vector<Slot> Vm::class_slots(const JavaClass& java_class, SlotState state) const {
  return slots().of(java_class, state);
}

const JavaClass* Vm::class_of_mirror(Address mirror) const {
  const auto& mirrors = mirrors_.get([&] {
    auto index = std::make_unique<std::unordered_map<Address, const JavaClass*>>();
    for (const JavaClass& each : classes()) {
      if (each.loaded && each.mirror) index->emplace(each.mirror, &each);
    }
    return index;
  });
  const auto found = mirrors.find(mirror);
  return found != mirrors.end() ? found->second : nullptr;
}

std::vector<const JavaClass*> Vm::interfaces(const JavaClass& java_class) const {
  return read_interfaces(*this, java_class);
}

const JavaClass* Vm::element_class(const JavaClass& array) const {
  if (!array.is_array || array.element_kind != JavaKind::reference) return nullptr;
  const Member component = capability("hierarchy").member("J9ArrayClass::componentType");
  return classes().at(at(array.address).pointer(component));
}

const Objects& Vm::objects() const {
  return objects_.make(*this);
}

ReferenceFormat Vm::reference_format() const {
  return format_.get([&] {
    auto format = std::make_unique<ReferenceFormat>(objects().format());
    Findings met_again_with_the_heap;
    met_again_with_the_heap.attempt("the collector",
                                    [&] { format->needs_resolving = collector_->is_copying(); });
    return format;
  });
}

ObjectHeader Vm::read_header(Address object) const {
  return objects().header_of(object);
}

Value Vm::read_value(Address slot, JavaKind kind) const {
  if (kind == JavaKind::reference) return {kind, objects().in_heap_slot(slot).value()};
  return {kind, static_cast<std::uint64_t>(memory().integer(slot, size_of(kind), false))};
}

Value Vm::read_static(Address slot, JavaKind kind) const {
  if (kind == JavaKind::reference) return {kind, objects().in_root(slot).value()};
  return read_value(slot, kind);
}

Address Vm::resolve(Address pointer, Address /*slot*/) const {
  return objects().current(pointer);
}

ElementRun Vm::elements_from(Address array, const JavaClass& type, std::uint64_t index) const {
  return objects().elements_from(array, type, index);
}

std::optional<StringExtent> Vm::string_extent(Address string) const {
  return strings_.make(*this).extent_of(string);
}

}  // namespace vmcore::openj9
