#include "hotspot/classes/class_slots.hpp"

#include "hotspot/classes/metadata.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {
namespace {

/// By the class file's tag.
std::string_view pool_entry_kind(std::uint8_t tag) {
  switch (tag) {
    case 8:
      return "string";
    case 15:
      return "method_handle";
    case 16:
      return "method_type";
    case 17:
      return "dynamic";
    default:
      return "call_site";
  }
}

}  // namespace

ClassSlots::ClassSlots(const Vm& vm)
    : vm_(vm),
      fields_(vm.capability("class_slots")),
      mirror_(fields_, "Klass::_java_mirror"),
      loader_(fields_, "ClassLoaderData::_class_loader"),
      resolved_references_(fields_, "ConstantPoolCache::_resolved_references"),
      loader_data_(fields_.member("Klass::_class_loader_data")),
      reference_map_(fields_.member("ConstantPoolCache::_reference_map")),
      tags_(fields_.member("ConstantPool::_tags")) {
  if (!fields_.has("ConstantPool::_resolved_references")) {
    cache_ = fields_.member("ConstantPool::_cache");
  }
  const JavaClass* mirrors = vm.classes().boot_class("java.lang.Class");
  if (mirrors == nullptr) throw CorruptData(Address(), "class java.lang.Class is missing");
  const auto add = [&](std::vector<MirrorSlot>& slots, const char* name,
                       std::initializer_list<std::string_view> field_names) {
    for (const std::string_view field_name : field_names) {
      if (const JavaField* field = find_instance_field(vm, *mirrors, field_name)) {
        slots.push_back({name, field->offset});
        return;
      }
    }
  };
  add(instance_slots_, "protection_domain", {"protectionDomain", "protection_domain"});
  add(instance_slots_, "signers", {"signers", "signers_name"});
  // Some releases keep the lock in the field that only an array's mirror needs.
  add(instance_slots_, "init_lock", {"<init_lock>", "init_lock", "componentType"});
  add(instance_slots_, "module", {"module"});
  add(instance_slots_, "class_data", {"classData"});
  add(array_slots_, "component_type", {"componentType"});
  add(array_slots_, "module", {"module"});
}

std::vector<Slot> ClassSlots::of(const JavaClass& java_class, SlotState state) const {
  if (state == SlotState::statics) return statics(java_class);
  if (state == SlotState::constant_pool) return constant_pool(java_class);
  return state == SlotState::slots ? vm_slots(java_class) : std::vector<Slot>();
}

Slot ClassSlots::in_heap(SlotState state, std::string name, Address address) const {
  return {state, std::move(name), address, vm_.references().in_heap_slot(address)};
}

Slot ClassSlots::in_root(std::string name, Address address) const {
  return {SlotState::slots, std::move(name), address,
          address ? vm_.references().in_root_slot(address) : Address()};
}

std::vector<Slot> ClassSlots::statics(const JavaClass& java_class) const {
  std::vector<Slot> slots;
  if (!java_class.statics_base) return slots;
  for (const JavaField& field : vm_.declared_fields(java_class)) {
    if (field.is_static && field.kind == JavaKind::reference) {
      slots.push_back(
          in_heap(SlotState::statics, field.name, java_class.statics_base + field.offset));
    }
  }
  return slots;
}

StructPtr ClassSlots::resolved_holder(const JavaClass& java_class) const {
  if (java_class.is_array || !java_class.loaded) return vm_.at({});
  const StructPtr pool = vm_.metadata().constant_pool_of(java_class);
  return cache_ ? pool.follow(*cache_) : pool;
}

Address ClassSlots::resolved_references_slot(const JavaClass& java_class) const {
  const StructPtr holder = resolved_holder(java_class);
  return holder ? resolved_references_.slot(holder) : Address();
}

std::vector<Slot> ClassSlots::constant_pool(const JavaClass& java_class) const {
  // A pool has 65,535 entries at most, but each call site in the code adds to this array.
  constexpr std::uint64_t kMostResolved = 1U << 22;
  const StructPtr holder = resolved_holder(java_class);
  const std::optional<Object> resolved =
      holder ? Object::at(vm_, resolved_references_.read(vm_, holder)) : std::nullopt;
  if (!resolved) return {};
  if (resolved->java_class().name != "[Ljava.lang.Object;") {
    throw CorruptData(resolved->address(),
                      fmt::format("its resolved references at {} are a {}", resolved->address(),
                                  resolved->java_class().name));
  }
  checked_count(resolved->length(), kMostResolved, resolved->address(),
                "the number of resolved references");

  const Metadata& metadata = vm_.metadata();
  std::vector<std::uint8_t> map_scratch;
  std::vector<std::uint8_t> tag_scratch;
  const Address map = holder.pointer(reference_map_);
  Cursor pool_indices = map ? metadata.array(map, 2, map_scratch) : Cursor({});
  const Cursor tags =
      metadata.array(metadata.constant_pool_of(java_class).pointer(tags_), 1, tag_scratch);
  std::vector<Slot> slots;
  for (std::uint32_t i = 0; i < resolved->length(); ++i) {
    // The entries that call sites add may have no pool index.
    const std::uint16_t index = pool_indices.at_end() ? 0 : pool_indices.read<std::uint16_t>();
    std::string name =
        index == 0 || index >= tags.remaining()
            ? "call_site"
            : fmt::format("#{} {}", index, pool_entry_kind(tags.from(index).read<std::uint8_t>()));
    slots.push_back(
        in_heap(SlotState::constant_pool, std::move(name), resolved->element_address(i)));
  }
  return slots;
}

std::vector<Slot> ClassSlots::vm_slots(const JavaClass& java_class) const {
  if (!java_class.mirror) return {};
  const StructPtr klass = vm_.at(java_class.address);
  const StructPtr data = klass.follow(loader_data_);
  // The boot loader's handle is empty, which leaves the handle itself as the place to show.
  Slot loader = in_root("loader", loader_.slot(data));
  if (!loader.address) loader.address = data.address_of(loader_.member());

  std::vector<Slot> slots{in_root("mirror", mirror_.slot(klass)), loader};
  for (const MirrorSlot& slot : java_class.is_array ? array_slots_ : instance_slots_) {
    slots.push_back(in_heap(SlotState::slots, slot.name, java_class.mirror + slot.offset));
  }
  if (const Address slot = resolved_references_slot(java_class))
    slots.push_back(in_root("resolved_references", slot));
  return slots;
}

}  // namespace vmcore::hotspot
