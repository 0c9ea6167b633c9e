#include "hotspot/gc/collectors/parallel_compact_tables.hpp"

#include <algorithm>

#include "base/only_match.hpp"
#include "hotspot/gc/pause/gc_timers.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/objects/references.hpp"
#include "hotspot/vm/variables.hpp"

namespace vmcore::hotspot {
namespace {

using TableWords = std::array<std::uint64_t, 6>;

/// ParallelCompactData::RegionData.
struct RegionData {
  Address destination;
  std::uint64_t source_or_shadow_region;
  Address partial_object;
  std::uint32_t partial_words;
  std::uint32_t state_and_live_words;
  std::array<std::uint32_t, 2> shadow_state;  // the second, where a flag comes first
};

enum ShadowState : std::uint32_t { kFillingShadow = 1, kFilledShadow = 2, kCopiedShadow = 3 };

[[noreturn]] void refuse_tables(std::string_view what) {
  throw InputError(FindingKind::missing_field, fmt::format("Parallel's {} was not found", what));
}

}  // namespace

ParallelCompactTables::ParallelCompactTables(const Vm& vm)
    : vm_(vm), heap_(vm.references().heap_range()) {
  // Each table starts with the heap's address.
  std::vector<Address> slots;
  for (const auto [slot, word] : read_variables(vm)) {
    if (word == heap_.begin) slots.push_back(slot);
  }
  find_bitmap(slots);
  // Its space, that space's size, the regions and their count follow.
  const std::uint64_t count = align_up(heap_.size(), kRegionBytes) / kRegionBytes;
  OnlyMatch<std::uint64_t> data;
  for (const Address slot : slots) {
    const TableWords words = vm.memory().try_read<TableWords>(slot).value_or(TableWords());
    if (words[4] == count && words[2] >= count * sizeof(RegionData)) data.offer(words[3]);
  }
  const std::optional<std::uint64_t> found = data.get();
  if (!found || count > Limits::kHeapBytes / kRegionBytes) refuse_tables("summary of the heap");
  read_regions(Address(*found), read_gc_threads(vm));
}

void ParallelCompactTables::find_bitmap(std::span<const Address> slots) {
  const unsigned log_bytes = std::countr_zero(vm_.objects().format().alignment);
  const std::uint64_t bits = heap_.size() >> log_bytes;
  // The heap's start and words are followed by one or two maps, each a pointer and a count of bits.
  const auto maps_at = [&](Address slot) {
    constexpr std::uint64_t kRecordBytes = 14 * kWord;
    const std::vector<Address> words = words_of(vm_, slot, kRecordBytes);
    std::vector<Address> maps;
    for (std::size_t i = 2; i + 1 < words.size() && words[1].value() == heap_.size() / kWord; ++i) {
      const bool is_next = maps.empty() ? vm_.memory().segment_at(words[i]) != nullptr
                                        : words[i] == maps[0] + bits / 8;
      if (is_next && words[i + 1].value() == bits) maps.push_back(words[i]);
      // Only JDK 8 has anything, all zeros, before the first.
      if (maps.empty() && words[i]) break;
    }
    return maps;
  };
  OnlyMatch<Address> record;
  for (const Address slot : slots) {
    if (!maps_at(slot).empty()) record.offer(slot);
  }
  bitmap_record_ = record.get().value_or(Address());
  if (!bitmap_record_) refuse_tables("mark bitmap");
  const std::vector<Address> maps = maps_at(bitmap_record_);
  starts_ = {heap_.begin, maps[0], log_bytes};
  if (maps.size() > 1) ends_ = MarkBitmap{heap_.begin, maps[1], log_bytes};
}

void ParallelCompactTables::read_regions(Address data, std::span<const GcThread> threads) {
  constexpr unsigned kStateShift = 27;
  constexpr std::uint32_t kClaimed = 0x8;
  constexpr std::uint32_t kCompleted = 0xc;
  // The copy from a shadow may still be running when its region already counts as completed.
  const auto is_being_copied = [&](Address from, Address to) {
    return std::ranges::any_of(threads, [&](const GcThread& thread) {
      const auto holds = [&](Address start) {
        return std::ranges::any_of(thread.registers,
                                   [&](Address each) { return each - start <= kRegionBytes; });
      };
      return holds(from) && holds(to);
    });
  };
  std::vector<std::uint32_t> shadow_states;
  std::vector<std::pair<std::size_t, Address>> copied;
  for (Address start = heap_.begin; start < heap_.end; start += kRegionBytes) {
    const auto stored = vm_.memory().read<RegionData>(data + regions_.size() * sizeof(RegionData));
    const std::uint32_t state = stored.state_and_live_words >> kStateShift;
    const std::uint64_t live_words = stored.state_and_live_words & ((1U << kStateShift) - 1);
    Region region{stored.destination,
                  kWord * stored.partial_words,
                  kWord * (live_words + stored.partial_words) == kRegionBytes,
                  state >= kClaimed,
                  state >= kCompleted,
                  start};
    const std::uint32_t shadow_state = stored.shadow_state.at(ends_ ? 1 : 0);
    const Address shadow = heap_.begin + stored.source_or_shadow_region * kRegionBytes;
    const bool has_shadow = shadow_state == kFilledShadow || shadow_state == kCopiedShadow;
    if (has_shadow && !region.is_completed) region.shadow_offset = shadow - start;
    if (has_shadow && region.is_completed && is_being_copied(shadow, start))
      copied.emplace_back(regions_.size(), shadow);
    if (has_shadow || region.is_completed) region.filled_until = start + kRegionBytes;
    regions_.push_back(region);
    shadow_states.push_back(shadow_state);
  }
  for (const GcThread& thread : threads) read_filling(thread, shadow_states);
  for (const auto& [index, shadow] : copied) {
    const auto uses_it = [&, place = shadow](const Region& each) {
      return each.shadow_offset != 0 &&
             heap_.begin + (&each - regions_.data()) * kRegionBytes + each.shadow_offset == place;
    };
    const Address start = heap_.begin + index * kRegionBytes;
    if (std::ranges::none_of(regions_, uses_it)) regions_[index].shadow_offset = shadow - start;
  }
}

/// A thread that fills a region has a MoveAndUpdateClosure on its stack: the bitmap, perhaps its
/// compaction manager, the words that remain, the source, the destination and an offset to a
/// shadow.
void ParallelCompactTables::read_filling(const GcThread& thread,
                                         std::span<const std::uint32_t> shadow_states) {
  constexpr std::size_t kClosureWords = 8;
  const std::span<const Address> stack = thread.stack;
  for (std::size_t i = 0; i + kClosureWords < stack.size(); ++i) {
    if (stack[i] != bitmap_record_) continue;
    const std::span<const Address> words = stack.subspan(i + (ends_ ? 2 : 1));
    const std::uint64_t remaining = words[0].value();
    // JDK 8 has its table of object starts before the destination.
    const Address destination = words[2] - heap_.begin <= heap_.size() ? words[2] : words[3];
    const Address last = destination + kWord * remaining - 1;
    if (remaining > kRegionBytes / kWord || !heap_.contains(last) ||
        words[1] - heap_.begin > heap_.size() || destination < region_start(last))
      continue;
    const std::size_t index = (last - heap_.begin) / kRegionBytes;
    Region& region = regions_[index];
    const bool is_shadow = shadow_states[index] == kFillingShadow;
    if (region.filled_until == region_start(last) + kRegionBytes ||
        !(region.is_claimed || is_shadow))
      continue;
    const std::uint64_t offset = is_shadow ? kWord * words[4].value() : 0;
    if (offset % kRegionBytes != 0 || !heap_.contains(last + offset)) continue;
    region.filled_until = destination;
    region.shadow_offset = offset;
    region.is_being_filled = true;
  }
}

const ParallelCompactTables::Region& ParallelCompactTables::region_at(Address address) const {
  if (!heap_.contains(address)) {
    throw CorruptData(
        address,
        fmt::format(
            "Parallel's compaction summary gives an object the new address {}, outside the heap",
            address));
  }
  return regions_[(address - heap_.begin) / kRegionBytes];
}

}  // namespace vmcore::hotspot
