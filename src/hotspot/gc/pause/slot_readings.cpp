#include "hotspot/gc/pause/slot_readings.hpp"
#include "hotspot/frames/chunk_stack.hpp"
#include "hotspot/objects/object_decoder.hpp"

namespace vmcore::hotspot {

SlotReadings::SlotReadings(const Vm& stored, const Moves& moves)
    : vm_(stored),
      classes_(stored.classes()),
      moves_(moves),
      format_(stored.reference_format()),
      memory_(stored.memory()),
      types_(stored),
      maps_(stored, types_, stored.findings()),
      known_maps_(stored.classes().size()),
      mirrors_(stored.classes().boot_class("java.lang.Class")),
      chunks_(stored.classes().boot_class("jdk.internal.vm.StackChunk")),
      static_count_offset_(stored.capability("loader_data")
                               .static_integer("java_lang_Class::_static_oop_field_count_offset")) {
}

AddressRange SlotReadings::stack_after_field(Address slot) const {
  if (chunks_ == nullptr) return {};
  const Address start = moves_.starts.previous(slot, slot - chunks_->fixed_bytes);
  const DecodedObject object = start ? vm_.objects().decode(start) : DecodedObject();
  if (object.java_class != chunks_) return {};
  return {start + chunks_->fixed_bytes, start + object.bytes};
}

std::vector<Address> SlotReadings::stack_slots(Address chunk, AddressRange slots) const {
  // The newest frame's saved frame pointer lies below it, and may be a reference.
  constexpr std::uint64_t kLinkBytes = 2 * kWord;
  std::vector<Address> found;
  // Damage is reported where the chunk's references are followed.
  Findings().attempt("a stack chunk", [&] {
    const ChunkStack stack = stack_of_chunk(Object(vm_, chunk));
    if (!stack.has_bitmap || stack.frames.empty()) return;
    for_each_marked_slot(vm_, stack,
                         {std::max(slots.begin, stack.frames.begin - kLinkBytes), slots.end},
                         [&](Address slot) { found.push_back(slot); });
  });
  return found;
}

const ReferenceMap& SlotReadings::map_of(ClassId id) {
  if (known_maps_[id] == nullptr) known_maps_[id] = &maps_.of(id);
  return *known_maps_[id];
}

bool SlotReadings::fits(Address object, TypeId expected) {
  if (!moves_.starts.contains(object)) return false;
  if (expected == TypeRules::kAnyObject) return true;
  const JavaClass* type = vm_.objects().decode(object).java_class;
  // An object that was put together from pieces has no header in the core at its address.
  if (type == nullptr) return true;
  const auto [known, is_new] = accepted_.try_emplace(std::uint64_t{expected} << 32 | type->id);
  if (is_new) known->second = types_.accepts(expected, type->id);
  return known->second;
}

Readings SlotReadings::of(Address pointer, TypeId expected) {
  const Address as_old = moves_.by_old.find(pointer);
  const Address as_new = moves_.by_new.find(pointer);
  if (as_old == as_new) return {as_old, as_new};
  return {fits(as_old, expected) ? as_old : Address(), fits(as_new, expected) ? as_new : Address()};
}

}  // namespace vmcore::hotspot
