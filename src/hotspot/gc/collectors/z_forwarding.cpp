#include "hotspot/gc/collectors/z_forwarding.hpp"

#include <algorithm>

#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::uint64_t kMostForwardings = 1U << 22;
constexpr unsigned kNewOffsetBits = 45;
constexpr std::uint64_t kLargestRelocatedPage = 1U << 25;

constexpr std::uint64_t low_bits(std::uint64_t word, unsigned count) {
  return word & ((std::uint64_t{1} << count) - 1);
}

template <class Visit>
void for_each_forwarding_entry(const StructPtr& entries, std::int64_t count, const Visit& visit) {
  std::vector<std::uint8_t> scratch;
  const Bytes bytes =
      entries.memory().bytes(entries.address(),
                             kWord * checked_count(count, kMostForwardings, entries.address(),
                                                   "a forwarding table's size"),
                             scratch);
  for (std::size_t at = 0; at < bytes.size(); at += kWord) visit(load<std::uint64_t>(&bytes[at]));
}

}  // namespace

ZForwardingMap::ZForwardingMap(const Vm& vm, Capability fields, ZGranuleMap map)
    : vm_(vm),
      fields_(std::move(fields)),
      map_(map),
      blocks_(checked_count(static_cast<std::int64_t>(map.count),
                            Limits::kHeapBytes >> kZGranuleShift, map.entries,
                            "the size of the forwarding map") /
                  kGranulesInBlock +
              1) {}

std::unique_ptr<ZForwardingMap::Block> ZForwardingMap::read_block(std::uint64_t first) const {
  auto block = std::make_unique<Block>();
  // The kernel leaves out a mapping that was never written to.
  if (vm_.memory().presence(map_.entries) == Presence::not_dumped) return block;
  vm_.findings().attempt("ZGC's forwarding map", [&] {
    for (std::uint64_t i = first; i < std::min(first + kGranulesInBlock, map_.count); ++i) {
      (*block)[i - first].forwarding =
          ZGranuleMap::pointer_in(vm_.memory().read<std::uint64_t>(map_.entries + i * kWord));
    }
  });
  return block;
}

const ZForwardingMap::Granule* ZForwardingMap::granule_of(std::uint64_t offset) const {
  const std::uint64_t index = offset >> kZGranuleShift;
  if (index >= map_.count) return nullptr;
  const std::uint64_t within = index % kGranulesInBlock;
  const Granule& granule =
      blocks_[index / kGranulesInBlock].get([&] { return read_block(index - within); })[within];
  return granule.forwarding ? &granule : nullptr;
}

std::uint64_t ZForwardingMap::forward(std::uint64_t offset) const {
  const Granule* granule = granule_of(offset);
  if (granule == nullptr) return offset;
  const Moves& moves = granule->moves.get([&] {
    auto read = std::make_unique<Moves>();
    vm_.findings().attempt("a forwarding table of ZGC", [&] {
      const StructPtr table = vm_.at(granule->forwarding);
      Moves found = fields_.has("ZPage::_forwarding") ? read_page(table) : read_forwarding(table);
      if (!found.entries.empty() && offset - found.start >= kLargestRelocatedPage) {
        throw CorruptData(table.address(),
                          fmt::format("the one at {} is for another page", table.address()));
      }
      std::ranges::sort(found.entries);
      *read = std::move(found);
    });
    return read;
  });
  const std::uint64_t index = (offset - moves.start) >> moves.index_shift;
  const auto move = std::ranges::lower_bound(moves.entries, index << kNewOffsetBits);
  const bool has_moved = move != moves.entries.end() && *move >> kNewOffsetBits == index &&
                         moves.start + (index << moves.index_shift) == offset;
  return has_moved ? low_bits(*move, kNewOffsetBits) : offset;
}

bool ZForwardingMap::is_compacting_in_place() const {
  const std::optional<Member> users = fields_.optional_member("ZForwarding::_ref_count");
  if (!users) return false;
  const Bytes entries = vm_.memory().view(map_.entries);
  for (std::uint64_t i = 0; i < std::min(map_.count, entries.size() / kWord); ++i) {
    const Address forwarding = load<Address>(&entries[i * kWord]);
    if (!forwarding) continue;
    const std::int64_t count =
        vm_.memory().try_read<std::int32_t>(forwarding + users->offset).value_or(0);
    if (static_cast<std::uint64_t>(std::abs(count)) > Limits::kThreads) {
      vm_.findings().add({FindingKind::missing_field, Severity::inconclusive, forwarding,
                          fmt::format("ZForwarding::_ref_count reads {}, so it is damaged or lies "
                                      "elsewhere in this VM; give its offset in a --structs file",
                                      count)});
      return true;
    }
    if (count < 0) return true;
  }
  return false;
}

ZForwardingMap::Moves ZForwardingMap::read_forwarding(const StructPtr& forwarding) const {
  Moves moves{
      static_cast<std::uint64_t>(forwarding.integer(fields_.member("ZForwarding::_virtual"))),
      static_cast<unsigned>(
          forwarding.integer(fields_.member("ZForwarding::_object_alignment_shift")) & 63)};
  for_each_forwarding_entry(forwarding.embedded({fields_.size_of("ZForwarding")}),
                            forwarding.integer(fields_.member("ZForwarding::_entries")),
                            [&](std::uint64_t entry) {
                              if ((entry & 1) != 0) moves.entries.push_back(entry >> 1);
                            });
  return moves;
}

/// The first ZGC keeps the table in the page.
ZForwardingMap::Moves ZForwardingMap::read_page(const StructPtr& page) const {
  constexpr unsigned kOffsetBits = 42;
  constexpr unsigned kMediumShift = 12;
  const StructPtr table = page.embedded(fields_.member("ZPage::_forwarding"));
  const StructPtr entries = table.follow(fields_.member("ZForwardingTable::_table"));
  if (!entries) return {};
  Moves moves{static_cast<std::uint64_t>(page.integer(fields_.member("ZPage::_virtual"))),
              page.integer(fields_.member("ZPage::_type")) == 0 ? 3 : kMediumShift};
  for_each_forwarding_entry(entries, table.integer(fields_.member("ZForwardingTable::_size")),
                            [&](std::uint64_t entry) {
                              if (~entry != 0)
                                moves.entries.push_back(entry >> kOffsetBits << kNewOffsetBits |
                                                        low_bits(entry, kOffsetBits));
                            });
  return moves;
}

}  // namespace vmcore::hotspot
