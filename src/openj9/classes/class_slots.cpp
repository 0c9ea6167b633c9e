#include "openj9/classes/class_slots.hpp"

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
});

}  // namespace

std::vector<Slot> ClassSlots::of(const JavaClass& java_class, SlotState state) const {
  switch (state) {
    case SlotState::statics:
      return statics(java_class);
    case SlotState::constant_pool:
      return constant_pool(java_class);
    case SlotState::slots:
      return {{state, "classObject",
               java_class.address + fields_.member("J9Class::classObject").offset,
               java_class.mirror}};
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

std::vector<Slot> ClassSlots::constant_pool(const JavaClass& java_class) const {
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

  std::vector<Slot> slots;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t bit = i * type_bits;
    const auto word =
        vm_.memory().read<std::uint32_t>(types + bit / kWordBits * sizeof(std::uint32_t));
    const std::int64_t type = word >> bit % kWordBits & mask;
    for (const PoolEntryKind& kind : kPoolEntryKinds) {
      if (type != fields_.constant(kind.type)) continue;
      slots.push_back(slot_at(SlotState::constant_pool, fmt::format("#{} {}", i, kind.name),
                              pool + i * stride + fields_.member(kind.field).offset));
    }
  }
  return slots;
}

}  // namespace vmcore::openj9
