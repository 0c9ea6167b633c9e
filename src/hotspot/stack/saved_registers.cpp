#include "hotspot/stack/saved_registers.hpp"

#include "hotspot/classes/metadata.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::uint64_t kMostStubMaps = 256;
constexpr std::uint64_t kMostMapEntries = 4096;

struct OopMapStream {
  Address data;
  std::int64_t entries = 0;
};

OopMapStream find_packed_map(const Capability& fields, const StructPtr& set, std::int64_t offset) {
  const std::uint64_t count =
      checked_count(set.integer(fields.member("ImmutableOopMapSet::_count")), kMostStubMaps,
                    set.address(), "the oop map count");
  const Address pairs = set.address() + fields.size_of("ImmutableOopMapSet");
  const std::uint64_t pair_bytes = fields.size_of("ImmutableOopMapPair");
  for (std::uint64_t i = 0; i < count; ++i) {
    const StructPtr pair(set.memory(), pairs + i * pair_bytes);
    if (pair.integer(fields.member("ImmutableOopMapPair::_pc_offset")) != offset) continue;
    const StructPtr map(set.memory(),
                        pairs + count * pair_bytes +
                            pair.integer(fields.member("ImmutableOopMapPair::_oopmap_offset")));
    return {map.address() + fields.size_of("ImmutableOopMap"),
            map.integer(fields.member("ImmutableOopMap::_count"))};
  }
  return {};
}

OopMapStream find_linked_map(const Capability& fields, const StructPtr& set, std::int64_t offset) {
  const std::uint64_t count = checked_count(set.integer(fields.member("OopMapSet::_om_count")),
                                            kMostStubMaps, set.address(), "the oop map count");
  for (std::uint64_t i = 0; i < count; ++i) {
    const StructPtr map = set.follow(fields.member("OopMapSet::_om_data")).follow_element(i);
    if (map.integer(fields.member("OopMap::_pc_offset")) != offset) continue;
    return {map.pointer(fields.member("OopMap::_omv_data")),
            map.integer(fields.member("OopMap::_omv_count"))};
  }
  return {};
}

}  // namespace

Address find_saved_register(const StackWalker& walker, const PhysicalFrame& stub,
                            std::uint32_t vm_register) {
  const Vm& vm = walker.vm();
  const Capability fields = vm.capability("oop_maps");
  const StructPtr set = vm.at(stub.blob->address).follow(fields.member("CodeBlob::_oop_maps"));
  if (!set) return {};
  const auto offset = static_cast<std::int64_t>(stub.pc - stub.blob->code.begin);
  const OopMapStream map = fields.has("ImmutableOopMapSet::_count")
                               ? find_packed_map(fields, set, offset)
                               : find_linked_map(fields, set, offset);

  const unsigned type_bits = fields.constant("OopMapValue::type_bits") & 15;
  const std::int64_t saved = fields.constant("OopMapValue::callee_saved_value");
  const std::int64_t derived = fields.constant("OopMapValue::derived_oop_value");
  const std::uint64_t first_slot = fields.static_pointer("VMRegImpl::stack0").address().value();
  const unsigned bias = walker.quirks().stream_bias;
  Cursor stream(vm.memory().view(map.data), map.data);
  for (std::uint64_t left = checked_count(map.entries, kMostMapEntries, map.data, "the map's size");
       left > 0; --left) {
    const std::uint32_t entry = read_unsigned5(stream, bias);
    const std::int64_t type = entry & ((1U << type_bits) - 1);
    if (type != saved && type != derived) continue;
    if (read_unsigned5(stream, bias) == vm_register && type == saved) {
      return stub.unextended_sp + x86_64::kSlotBytes * ((entry >> type_bits) - first_slot);
    }
  }
  return {};
}

}  // namespace vmcore::hotspot
