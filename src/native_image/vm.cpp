#include "native_image/vm.hpp"

#include <algorithm>

#include "native_image/code/code_info.hpp"
#include "native_image/fields/class_path.hpp"
#include "native_image/fields/field_tables.hpp"
#include "native_image/heap/chunked_heap.hpp"
#include "native_image/parts.hpp"
#include "native_image/threads/thread_list.hpp"
#include "vmcore/model/object_links.hpp"
#include "vmcore/model/parts/code_reader.hpp"
#include "vmcore/model/parts/integrity.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore::native_image {

Vm::Vm(std::unique_ptr<const Process> process, const Image& image, VmInfo info,
       std::unique_ptr<const ClassPath> class_path, Findings& findings)
    : process_(std::move(process)),
      image_(image),
      info_(std::move(info)),
      class_path_(std::move(class_path)),
      findings_(findings),
      image_heap_(image_, findings),
      hubs_(image_, image_heap_, findings),
      names_(open_native_names(*this)) {
  offer({.launch = this,
         .classes = this,
         .objects = this,
         .gc = this,
         .native_names = names_.get(),
         .links = [this]() -> auto& { return links_.get([&] { return open_links(*this); }); },
         .threads = [this]() -> auto& {
           return threads_.get([&] { return open_thread_reader(*this); });
         },
         .integrity = [this]() -> auto& {
           return integrity_.get([&] { return open_integrity(*this); });
         },
         .code = [this] { return open_code_reader(*this); },
         .crash = [this](Findings&) { return read_crash(*this); }});
  const bool is_epsilon = std::ranges::any_of(
      classes(), [](const JavaClass& each) { return each.name.ends_with(".NoRememberedSet"); });
  info_.collector = is_epsilon ? "Epsilon" : "Serial";
  activity_ = find_heap_activity(*this);
}

Vm::~Vm() = default;

const Headers& Vm::headers() const {
  return headers_.make(*this);
}

const InstanceMaps& Vm::maps() const {
  return maps_.make(image_, image_heap_, hubs_);
}

const CodeInfo& Vm::code() const {
  return code_.make(image_, hubs_, maps());
}

const ThreadList& Vm::thread_list() const {
  return thread_list_.make(*this);
}

const Heap& Vm::heap() const {
  return heap_.make(*this);
}

const std::vector<JavaField>& Vm::declared_fields(const JavaClass& java_class) const {
  return fields_.make(*this).of(java_class);
}

std::vector<Slot> Vm::class_slots(const JavaClass& java_class, SlotState state) const {
  if (state == SlotState::slots) return {{state, "mirror", java_class.address, java_class.mirror}};
  std::vector<Slot> slots;
  if (state != SlotState::statics) return slots;
  for (const JavaField& field : declared_fields(java_class)) {
    if (!field.is_static || field.kind != JavaKind::reference) continue;
    const Address slot = java_class.statics_base + field.offset;
    if (const Address referent = reference(slot))
      slots.push_back({state, field.name, slot, referent});
  }
  return slots;
}

ReferenceFormat Vm::reference_format() const {
  return {.base = image_.base.value(),
          .array_length_offset = kLengthOffset,
          .needs_resolving = is_in_gc_pause()};
}

ObjectHeader Vm::read_header(Address object) const {
  if (const std::optional<ObjectHeader> header = headers().at(object)) return *header;
  memory().read<std::uint64_t>(object);
  throw CorruptData(object, fmt::format("no valid object is at {}", object));
}

Value Vm::read_value(Address slot, JavaKind kind) const {
  const auto bits = static_cast<std::uint64_t>(memory().integer(slot, size_of(kind), false));
  return {kind, kind == JavaKind::reference ? resolve(image_.decode(bits), slot).value() : bits};
}

Address Vm::resolve(Address pointer, Address /*slot*/) const {
  const Address copy = is_in_gc_pause() ? headers().copy_of(pointer) : Address();
  return copy ? copy : pointer;
}

bool Vm::is_in_heap(Address address) const {
  bool is_in_chunk = image_heap_.range().contains(address);
  if (is_in_chunk) return true;
  Findings().attempt("the heap",
                     [&] { is_in_chunk = heap_.make(*this).chunk_at(address) != nullptr; });
  return is_in_chunk;
}

const JavaClass* Vm::class_at(Address object) const {
  return headers().at(object).value_or(ObjectHeader()).java_class;
}

std::vector<Address> Vm::held_by(Address holder, std::string_view end_of_name) const {
  std::vector<Address> found;
  for (const std::uint32_t offset : maps().references_of(*read_header(holder).java_class)) {
    const Address held = reference(holder + offset);
    const JavaClass* type = class_at(held);
    if (type != nullptr && type->name.ends_with(end_of_name)) found.push_back(held);
  }
  return found;
}

}  // namespace vmcore::native_image
