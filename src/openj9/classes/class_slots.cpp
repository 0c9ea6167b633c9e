#include "openj9/classes/class_slots.hpp"

#include <algorithm>

#include "openj9/limits.hpp"
#include "openj9/objects.hpp"
#include "openj9/pointers.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {
namespace {

/// A kind of pool entry that holds an object, and where in the entry.
struct PoolEntryKind {
  std::string_view type;
  std::string_view field;
  std::string_view name;
};

constexpr auto kPoolEntryKinds = std::to_array<PoolEntryKind>({
    {"J9ConstantPool::J9CPTYPE_STRING", "J9RAMStringRef::stringObject", "string"},
    {"J9ConstantPool::J9CPTYPE_ANNOTATION_UTF8", "J9RAMStringRef::stringObject", "annotation_utf8"},
    {"J9ConstantPool::J9CPTYPE_METHOD_TYPE", "J9RAMMethodTypeRef::type", "method_type"},
    {"J9ConstantPool::J9CPTYPE_METHODHANDLE", "J9RAMMethodHandleRef::methodHandle",
     "method_handle"},
    {"J9ConstantPool::J9CPTYPE_CONSTANT_DYNAMIC", "J9RAMConstantDynamicRef::value", "dynamic"},
    {"J9ConstantPool::J9CPTYPE_CONSTANT_DYNAMIC", "J9RAMConstantDynamicRef::exception",
     "dynamic_error"},
});

/// A table of objects that method handles need, and where its length is. No build has them all.
constexpr auto kSlotTables = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"J9Class::callSites", "J9ROMClass::callSiteCount"},
    {"J9Class::methodTypes", "J9ROMClass::methodTypeCount"},
    {"J9Class::varHandleMethodTypes", "J9ROMClass::varHandleMethodTypeCount"},
    {"J9Class::invokeCache", "J9ROMClass::invokeCacheCount"},
});

}  // namespace

std::vector<Slot> ClassSlots::of(const JavaClass& java_class, SlotState state) const {
  switch (state) {
    case SlotState::statics:
      return statics(java_class);
    case SlotState::constant_pool:
      return constant_pool(java_class);
    case SlotState::slots:
      return other_slots(java_class);
    default:
      return {};
  }
}

Slot ClassSlots::slot_at(SlotState state, std::string name, Address address) const {
  return {state, std::move(name), address, vm_.objects().in_root(address)};
}

std::uint64_t ClassSlots::count_in(const StructPtr& rom, std::string_view key) const {
  return checked_count(rom.integer(fields_.member(key)), J9Limits::kClassFileEntries, rom.address(),
                       key);
}

std::vector<Slot> ClassSlots::statics(const JavaClass& java_class) const {
  const StructPtr ram = vm_.at(java_class.address);
  // Two versions of a redefined class share their statics, and only one of them reports those.
  const bool is_reused = (ram.integer(fields_.member("J9Class::classFlags")) &
                          fields_.constant("J9JavaClassFlags::J9ClassReusedStatics")) != 0;
  if (!java_class.statics_base || is_reused) return {};
  const std::uint64_t count =
      count_in(ram.follow(fields_.member("J9Class::romClass")), "J9ROMClass::objectStaticCount");
  std::vector<Slot> slots;
  slots.reserve(count);
  for (std::uint64_t i = 0; i < count; ++i) {
    slots.push_back(slot_at(SlotState::statics, fmt::format("static {}", i),
                            java_class.statics_base + i * kWord));
  }
  vm_.findings().attempt(fmt::format("the fields of class {}", java_class.name), [&] {
    for (const JavaField& field : vm_.declared_fields(java_class)) {
      const bool has_slot = field.is_static && field.offset / kWord < slots.size();
      if (has_slot) slots[field.offset / kWord].name = field.name;
    }
  });
  return slots;
}

std::vector<Slot> ClassSlots::other_slots(const JavaClass& java_class) const {
  const StructPtr ram = vm_.at(java_class.address);
  std::vector<Slot> slots{{SlotState::slots, "classObject",
                           ram.address_of(fields_.member("J9Class::classObject")),
                           java_class.mirror}};
  // An array's J9Class has other fields there.
  if (java_class.is_array || !java_class.mirror) return slots;
  const auto add_table = [&](std::string_view name, Address table, std::uint64_t count) {
    for (std::uint64_t i = 0; table && i < count; ++i) {
      if (vm_.memory().pointer(table + i * kWord))
        slots.push_back(
            slot_at(SlotState::slots, fmt::format("{}[{}]", name, i), table + i * kWord));
    }
  };
  const StructPtr rom = ram.follow(fields_.member("J9Class::romClass"));
  for (const auto& [table, count] : kSlotTables) {
    if (fields_.has(table) && fields_.has(count))
      add_table(table.substr(table.rfind(':') + 1), ram.pointer(fields_.member(table)),
                count_in(rom, count));
  }
  // Compiled code keeps its constants in a ring of tables.
  const auto ring = fields_.optional_member("J9Class::constRefArrays");
  ChainGuard guard("the constants of compiled code", Limits::kTableEntries);
  for (StructPtr each = ring ? ram.follow(*ring) : vm_.at({}); guard.visit(each.address());) {
    add_table("constRefs", each.pointer(fields_.member("J9ConstRefArray::references")),
              count_in(each, "J9ConstRefArray::count"));
    each = each.follow(fields_.member("J9ConstRefArray::nextInClass"));
    if (each.address() == ram.pointer(*ring)) break;
  }
  return slots;
}

void ClassSlots::for_each_pool_entry(
    const JavaClass& java_class,
    const std::function<void(std::uint64_t, std::int64_t, Address)>& visit) const {
  constexpr std::uint64_t kWordBits = 32;
  const StructPtr ram = vm_.at(java_class.address);
  const StructPtr rom = ram.follow(fields_.member("J9Class::romClass"));
  const std::uint64_t count = count_in(rom, "J9ROMClass::ramConstantPoolCount");
  const Address pool = ram.pointer(fields_.member("J9Class::ramConstantPool"));
  const std::uint64_t stride = fields_.size_of("J9RAMConstantPoolItem");
  // The entries' types are packed into words, the first in the lowest bits.
  const Address types =
      follow_relative(rom, fields_.member("J9ROMClass::cpShapeDescription")).address();
  const std::uint64_t type_bits = fields_.constant("J9ConstantPool::J9_CP_BITS_PER_DESCRIPTION");
  const std::int64_t mask = fields_.constant("J9ConstantPool::J9_CP_DESCRIPTION_MASK");
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t bit = i * type_bits;
    const auto word =
        vm_.memory().read<std::uint32_t>(types + bit / kWordBits * sizeof(std::uint32_t));
    visit(i, word >> bit % kWordBits & mask, pool + i * stride);
  }
}

std::vector<Slot> ClassSlots::constant_pool(const JavaClass& java_class) const {
  std::array<std::int64_t, kPoolEntryKinds.size()> types{};
  std::ranges::transform(kPoolEntryKinds, types.begin(), [&](const PoolEntryKind& kind) {
    return fields_.has(kind.type) ? fields_.constant(kind.type) : -1;
  });
  std::vector<Slot> slots;
  for_each_pool_entry(java_class, [&](std::uint64_t index, std::int64_t type, Address entry) {
    for (std::size_t i = 0; i < types.size(); ++i) {
      if (type != types[i]) continue;
      slots.push_back(slot_at(SlotState::constant_pool,
                              fmt::format("#{} {}", index, kPoolEntryKinds[i].name),
                              entry + fields_.member(kPoolEntryKinds[i].field).offset));
    }
  });
  return slots;
}

std::vector<const JavaClass*> ClassSlots::resolved_classes(const JavaClass& java_class) const {
  const std::int64_t of_class = fields_.constant("J9ConstantPool::J9CPTYPE_CLASS");
  const Member value = fields_.member("J9RAMClassRef::value");
  std::vector<const JavaClass*> found;
  for_each_pool_entry(java_class, [&](std::uint64_t /*index*/, std::int64_t type, Address entry) {
    if (const JavaClass* resolved =
            type == of_class ? vm_.classes().at(vm_.at(entry).pointer(value)) : nullptr)
      found.push_back(resolved);
  });
  return found;
}

}  // namespace vmcore::openj9
