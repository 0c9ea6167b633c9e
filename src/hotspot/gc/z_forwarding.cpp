#include "hotspot/gc/z_forwarding.hpp"

#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::uint64_t kMostForwardings = 1U << 22;

constexpr std::uint64_t low_bits(std::uint64_t word, unsigned count) {
  return word & ((std::uint64_t{1} << count) - 1);
}

}  // namespace

ZForwardingMap::ZForwardingMap(const Vm& vm, const Capability& fields, Address map,
                               std::uint64_t granules)
    : fields_(fields), map_(vm.at(map)), granules_(granules) {}

StructPtr ZForwardingMap::entry_for(std::uint64_t offset) const {
  const std::uint64_t granule = offset >> kGranuleShift;
  if (granule >= granules_) return {map_.memory(), Address()};
  // A page's entry has a flag in its lowest bit.
  return {map_.memory(), Address(map_.follow_element(granule).address().value() & ~1ULL)};
}

std::uint64_t ZForwardingMap::forward(std::uint64_t offset) const {
  const StructPtr entry = entry_for(offset);
  if (!entry) return offset;
  const std::scoped_lock lock(mutex_);
  auto table = tables_.find(entry.address());
  if (table == tables_.end()) {
    table =
        tables_
            .emplace(entry.address(),
                     fields_.has("ZPage::_forwarding") ? read_page(entry) : read_forwarding(entry))
            .first;
  }
  const auto move = table->second.find(offset);
  return move != table->second.end() ? move->second : offset;
}

ZForwardingMap::Moves ZForwardingMap::read_forwarding(const StructPtr& forwarding) const {
  constexpr unsigned kOffsetBits = 45;
  const std::uint64_t start = forwarding.integer(fields_.member("ZForwarding::_virtual"));
  const unsigned shift =
      forwarding.integer(fields_.member("ZForwarding::_object_alignment_shift")) & 63;
  const std::uint64_t count =
      checked_count(forwarding.integer(fields_.member("ZForwarding::_entries")), kMostForwardings,
                    forwarding.address(), "a forwarding table's size");
  const StructPtr entries = forwarding.embedded({fields_.size_of("ZForwarding")});
  Moves moves;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t entry = entries.follow_element(i).address().value();
    if ((entry & 1) == 0) continue;
    moves.emplace(start + (entry >> (kOffsetBits + 1) << shift), low_bits(entry >> 1, kOffsetBits));
  }
  return moves;
}

/// The first ZGC keeps the table in the page.
ZForwardingMap::Moves ZForwardingMap::read_page(const StructPtr& page) const {
  constexpr unsigned kOffsetBits = 42;
  constexpr unsigned kMediumShift = 12;
  const StructPtr table = page.embedded(fields_.member("ZPage::_forwarding"));
  const StructPtr entries = table.follow(fields_.member("ZForwardingTable::_table"));
  if (!entries) return {};
  const std::uint64_t start = page.integer(fields_.member("ZPage::_virtual"));
  const unsigned shift = page.integer(fields_.member("ZPage::_type")) == 0 ? 3 : kMediumShift;
  const std::uint64_t count =
      checked_count(table.integer(fields_.member("ZForwardingTable::_size")), kMostForwardings,
                    page.address(), "a forwarding table's size");
  Moves moves;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t entry = entries.follow_element(i).address().value();
    if (~entry != 0)
      moves.emplace(start + (entry >> kOffsetBits << shift), low_bits(entry, kOffsetBits));
  }
  return moves;
}

}  // namespace vmcore::hotspot
