#pragma once

#include <unordered_map>

#include "hotspot/gc/pause/moves.hpp"
#include "model/reference_maps.hpp"
#include "vmcore/memory/memory_window.hpp"

namespace vmcore::hotspot {

/// The objects that a stored reference leads to, if it is an old address and if it is a new one.
/// Each is null unless a live object of a fitting type starts there.
struct Readings {
  Address as_old;
  Address as_new;

  bool is_only_old() const { return as_old && !as_new; }
  bool is_only_new() const { return as_new && !as_old; }
  bool is_ambiguous() const { return as_old && as_new && as_old != as_new; }
};

/// Reads the references of live objects both ways. For one thread only.
class SlotReadings {
 public:
  SlotReadings(const Vm& stored, const Moves& moves);

  Readings of(Address pointer, TypeId expected);
  TypeRules& types() { return types_; }
  const Moves& moves() const { return moves_; }
  /// The stack of the chunk that has `slot` as a field. Empty for a slot of any other kind.
  AddressRange stack_after_field(Address slot) const;

  /// Calls `visit(slot, pointer, expected type)` for each reference that is stored in `slots` and
  /// is not null, in address order, until it returns false.
  template <class Visit>
  void for_each(AddressRange slots, const Visit& visit) {
    constexpr std::uint64_t kBatchBytes = 4096;
    std::vector<Address> addresses;
    std::vector<HeapObject> objects;
    const Address first = moves_.starts.previous(slots.begin + 1, Address());
    for (Address at = first ? first : moves_.starts.next(slots.begin, slots.end); at;
         at = moves_.starts.next(std::max(addresses.back(), slots.begin), slots.end)) {
      moves_.starts.list({at, std::min(at + kBatchBytes, slots.end)}, addresses);
      if (addresses.empty()) return;
      objects.resize(addresses.size());
      vm_.objects().decode_many(addresses, objects);
      for (const HeapObject& object : objects) {
        if (object.bytes != 0 && !visit_object(object, slots, visit)) return;
      }
    }
  }

 private:
  template <class Visit>
  bool visit_object(const HeapObject& object, AddressRange slots, const Visit& visit) {
    const Address at = object.address;
    const auto visit_slot = [&](Address slot, TypeId expected) {
      const Address pointer = slots.contains(slot) ? pointer_at(slot) : Address();
      return !pointer || visit(slot, pointer, expected);
    };
    const ReferenceMap& map = map_of(object.class_id);
    for (const auto [offset, expected] : map.fields) {
      if (!visit_slot(at + offset, expected)) return false;
    }
    const JavaClass& type = classes_[object.class_id];
    if (&type == chunks_) {
      return std::ranges::all_of(stack_slots(at, slots), [&](Address slot) {
        return visit_slot(slot, TypeRules::kAnyObject);
      });
    }
    if (!map.has_elements && &type != mirrors_) return true;
    const Address first = at + type.fixed_bytes;
    const std::uint64_t count =
        count_at(at + (map.has_elements ? format_.array_length_offset : static_count_offset_));
    const Address end = std::min({first + count * format_.bytes, at + object.bytes, slots.end});
    for (Address slot = std::max(first, slots.begin); slot < end; slot += format_.bytes) {
      if (!visit_slot(slot, map.first_element.expected)) return false;
    }
    return true;
  }

  std::uint32_t count_at(Address address) {
    const std::uint8_t* bytes = memory_.find(address, sizeof(std::uint32_t));
    return bytes != nullptr ? load<std::uint32_t>(bytes) : 0;
  }

  Address pointer_at(Address slot) {
    const std::uint8_t* bytes = memory_.find(slot, format_.bytes);
    if (bytes == nullptr) return {};
    const std::uint64_t stored =
        format_.bytes == 4 ? load<std::uint32_t>(bytes) : load<std::uint64_t>(bytes);
    return Address(stored != 0 ? format_.base + (stored << format_.shift) : 0);
  }

  std::vector<Address> stack_slots(Address chunk, AddressRange slots) const;
  const ReferenceMap& map_of(ClassId id);
  bool fits(Address object, TypeId expected);

  const Vm& vm_;
  const ClassTable& classes_;
  const Moves& moves_;
  ReferenceFormat format_;
  MemoryWindow memory_;
  TypeRules types_;
  ReferenceMaps maps_;
  std::vector<const ReferenceMap*> known_maps_;
  const JavaClass* mirrors_;
  const JavaClass* chunks_;
  std::uint64_t static_count_offset_;
  std::unordered_map<std::uint64_t, bool> accepted_;  // by type and class
};

}  // namespace vmcore::hotspot
