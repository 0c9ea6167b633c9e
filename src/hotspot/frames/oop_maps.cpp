#include "hotspot/frames/oop_maps.hpp"

#include <algorithm>

#include "hotspot/classes/metadata.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::uint64_t kMostMaps = 1U << 16;
constexpr std::uint64_t kMostMapEntries = 1U << 14;

struct OopMapStream {
  Address data;  ///< may be null if it has no entries
  std::int64_t entries = 0;
};

std::optional<OopMapStream> find_packed_map(const Capability& fields, const StructPtr& set,
                                            std::int64_t offset) {
  const std::uint64_t count =
      checked_count(set.integer(fields.member("ImmutableOopMapSet::_count")), kMostMaps,
                    set.address(), "the oop map count");
  const Address pairs = set.address() + fields.size_of("ImmutableOopMapSet");
  const std::uint64_t pair_bytes = fields.size_of("ImmutableOopMapPair");
  const Member pc_offset = fields.member("ImmutableOopMapPair::_pc_offset");
  for (std::uint64_t i = 0; i < count; ++i) {
    const StructPtr pair(set.memory(), pairs + i * pair_bytes);
    if (pair.integer(pc_offset) != offset) continue;
    const StructPtr map(set.memory(),
                        pairs + count * pair_bytes +
                            pair.integer(fields.member("ImmutableOopMapPair::_oopmap_offset")));
    return OopMapStream{map.address() + fields.size_of("ImmutableOopMap"),
                        map.integer(fields.member("ImmutableOopMap::_count"))};
  }
  return std::nullopt;
}

std::optional<OopMapStream> find_linked_map(const Capability& fields, const StructPtr& set,
                                            std::int64_t offset) {
  const std::uint64_t count = checked_count(set.integer(fields.member("OopMapSet::_om_count")),
                                            kMostMaps, set.address(), "the oop map count");
  for (std::uint64_t i = 0; i < count; ++i) {
    const StructPtr map = set.follow(fields.member("OopMapSet::_om_data")).follow_element(i);
    if (map.integer(fields.member("OopMap::_pc_offset")) != offset) continue;
    return OopMapStream{map.pointer(fields.member("OopMap::_omv_data")),
                        map.integer(fields.member("OopMap::_omv_count"))};
  }
  return std::nullopt;
}

}  // namespace

std::optional<OopMap> read_oop_map(const StackWalker& walker, const PhysicalFrame& frame) {
  const Vm& vm = walker.vm();
  const Capability fields = vm.capability("oop_maps");
  const StructPtr set = vm.at(frame.blob->address).follow(fields.member("CodeBlob::_oop_maps"));
  if (!set) return std::nullopt;
  const auto offset = static_cast<std::int64_t>(frame.pc - frame.blob->code.begin);
  const std::optional<OopMapStream> found = fields.has("ImmutableOopMapSet::_count")
                                                ? find_packed_map(fields, set, offset)
                                                : find_linked_map(fields, set, offset);
  if (!found) return std::nullopt;

  const unsigned type_bits = fields.constant("OopMapValue::type_bits") & 15;
  const std::int64_t wide = fields.constant("OopMapValue::oop_value");
  const std::int64_t narrow = fields.constant("OopMapValue::narrowoop_value");
  const std::int64_t saved = fields.constant("OopMapValue::callee_saved_value");
  const std::int64_t derived = fields.constant("OopMapValue::derived_oop_value");
  const std::uint64_t first_slot = fields.static_pointer("VMRegImpl::stack0").address().value();
  const unsigned bias = walker.formats().stream_bias;
  Cursor stream(vm.memory().view(found->data), found->data);
  OopMap map;
  for (std::uint64_t left =
           checked_count(found->entries, kMostMapEntries, found->data, "the map's size");
       left > 0; --left) {
    // The VM wrote it from a sign-extended short.
    const std::uint32_t entry = read_unsigned5(stream, bias) & UINT16_MAX;
    const std::int64_t type = entry & ((1U << type_bits) - 1);
    const std::uint64_t place = entry >> type_bits;
    const std::uint64_t in_frame = kStackSlotBytes * (place - first_slot);
    if (type == wide || type == narrow) {
      map.references.push_back(
          {type == narrow, place < first_slot, place < first_slot ? place : in_frame});
    } else if (type == saved) {
      map.saved.push_back({read_unsigned5(stream, bias), in_frame});
    } else if (type == derived) {
      read_unsigned5(stream, bias);
    }
  }
  return map;
}

Address find_saved_register(const StackWalker& walker, const PhysicalFrame& stub,
                            std::uint32_t vm_register) {
  return read_oop_map(walker, stub).value_or(OopMap()).slot_of_saved(stub, vm_register);
}

Address OopMap::slot_of_saved(const PhysicalFrame& stub, std::uint32_t vm_register) const {
  const auto found = std::ranges::find(saved, vm_register, &SavedRegister::vm_register);
  return found != saved.end() ? stub.unextended_sp + found->offset : Address();
}

}  // namespace vmcore::hotspot
