#include "hotspot/gc/collectors/g1_marking.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/pause/compaction.hpp"
#include "hotspot/gc/pause/gc_timers.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {
namespace {

struct MarkingState {
  MarkBitmap bitmap;
  Address other_bitmap;  ///< the data of the one that is being built, where there are two
  Address record;        ///< of the first, near the start of the concurrent marker
};

/// One of the marker's bitmaps.
struct BitmapRecord {
  Address start;  ///< of the fields that it was known by
  Address data;
  auto operator<=>(const BitmapRecord&) const = default;
};

// G1ConcurrentMark keeps its bitmaps, and the pointers that name them, within so many words.
constexpr std::size_t kMarkerWords = 64;
using MarkerWords = std::array<std::uint64_t, kMarkerWords>;

/// Adds the bitmaps in the first words of `block` that cover the heap: {heap start, heap words,
/// shift}, soon followed by {data, bit count}.
void find_bitmaps_in(const Vm& vm, Address block, unsigned log_bytes,
                     std::set<BitmapRecord>& found) {
  constexpr std::size_t kDataWithin = 10;
  const auto words = vm.memory().try_read<MarkerWords>(block);
  if (!words) return;
  const AddressRange heap = vm.references().heap_range();
  for (std::size_t i = 0; i + kDataWithin < words->size(); ++i) {
    const std::span<const std::uint64_t> next = std::span(*words).subspan(i, kDataWithin);
    if (next[0] != heap.begin.value() || next[1] != heap.size() / kWord ||
        static_cast<std::uint32_t>(next[2]) != log_bytes - 3) {
      continue;
    }
    const auto count = std::find(next.begin() + 4, next.end(), heap.size() >> log_bytes);
    if (count != next.end()) found.insert({block + i * kWord, Address(count[-1])});
  }
}

/// Each of the two points to itself; the third such pointer names the one last completed.
Address completed_bitmap(const Vm& vm, const std::set<BitmapRecord>& bitmaps) {
  int pointers = 0;
  for (const std::uint64_t word :
       vm.memory().try_read<MarkerWords>(bitmaps.begin()->start).value_or(MarkerWords())) {
    for (const BitmapRecord& bitmap : bitmaps) {
      if (bitmap.start - Address(word) <= kWord && ++pointers == 3) return bitmap.data;
    }
  }
  return {};
}

/// The pointer to G1ConcurrentMark is not exported. An allocation just before it shows only some
/// of its bitmaps, so the bitmaps are gathered from every pointer that the heap has.
std::optional<MarkingState> find_marker(const Vm& vm, const Capability& fields,
                                        const StructPtr& heap) {
  const unsigned log_bytes = std::countr_zero(vm.objects().format().alignment);
  std::set<BitmapRecord> bitmaps;
  if (const auto marker = fields.optional_member("G1CollectedHeap::_cm")) {
    find_bitmaps_in(vm, heap.pointer(*marker), log_bytes, bitmaps);
  } else {
    const std::uint64_t size = std::min(fields.size_of("G1CollectedHeap"), Limits::kTableEntries);
    for (std::uint64_t at = 0; at + kWord <= size; at += kWord)
      find_bitmaps_in(vm, heap.pointer({at}), log_bytes, bitmaps);
  }
  if (bitmaps.empty() || bitmaps.size() > 2) return std::nullopt;
  const bool has_two = bitmaps.size() == 2;
  const Address data = has_two ? completed_bitmap(vm, bitmaps) : bitmaps.begin()->data;
  if (!data) return std::nullopt;
  const Address other =
      data == bitmaps.begin()->data ? bitmaps.rbegin()->data : bitmaps.begin()->data;
  return MarkingState{{vm.references().heap_range().begin, data, log_bytes},
                      has_two ? other : Address(),
                      bitmaps.begin()->start};
}

/// The last word of a region that points into the region itself is its parsable bottom. With two
/// bitmaps it is the next top-at-mark-start instead, and the previous one is the word before.
std::optional<Member> find_limit(const Capability& fields, const std::vector<StructPtr>& regions,
                                 const std::vector<Space>& spaces, bool has_two_bitmaps) {
  if (const auto limit = fields.optional_member("G1HeapRegion::_parsable_bottom")) return limit;
  const auto points_inside = [&](std::uint64_t offset) {
    std::size_t inside = 0;
    std::size_t ordinary = 0;
    for (std::size_t i = 0; i < regions.size(); ++i) {
      if (spaces[i].is_humongous()) continue;
      const Address word = regions[i].pointer({offset});
      inside += spaces[i].start <= word && word <= spaces[i].end ? 1 : 0;
      ++ordinary;
    }
    // A few damaged regions must not hide the field.
    return inside * 4 > ordinary * 3;
  };
  const std::uint64_t top = fields.member("G1HeapRegion::_top").offset;
  for (std::uint64_t at =
           std::min(fields.size_of("G1HeapRegion"), Limits::kStructBytes) / kWord * kWord - kWord;
       at > top && at < Limits::kStructBytes; at -= kWord) {
    if (!points_inside(at)) continue;
    if (!has_two_bitmaps) return Member{at};
    return points_inside(at - kWord) ? std::optional(Member{at - kWord}) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<MarkingState> find_marker(const Vm& vm) {
  return find_marker(vm, vm.capability("g1"),
                     vm.capability("heap").static_pointer("Universe::_collectedHeap"));
}

}  // namespace

void read_g1_compaction(const Vm& stored, const HeapPlan& plan, GcPhase phase, PausedHeap& heap) {
  constexpr int kParallelSince = 10;
  if (stored.vm().major < kParallelSince) return read_serial_compaction(stored, plan, phase, heap);
  std::optional<MarkingState> marking = find_marker(stored);
  if (!marking) throw InputError(FindingKind::missing_field, "G1's mark bitmap was not found");
  if (marking->other_bitmap) marking->bitmap.data = marking->other_bitmap;
  read_marked_compaction(stored, plan, marking->bitmap, phase, heap);
}

std::vector<Address> g1_timer_holders(const Vm& vm) {
  constexpr std::uint64_t kMarkerBytes = 2048;
  const std::optional<MarkingState> marking = find_marker(vm);
  return marking ? words_of(vm, marking->record, kMarkerBytes) : std::vector<Address>();
}

void plan_g1_marking(const Vm& vm, const Capability& fields, const StructPtr& heap,
                     const std::vector<StructPtr>& regions, HeapPlan& plan) {
  // In a pause the heap is traced, and the TAMS may be changing.
  if (vm.is_in_gc_pause()) return;
  const std::optional<MarkingState> marking = find_marker(vm, fields, heap);
  const std::optional<Member> limit =
      marking ? find_limit(fields, regions, plan.spaces, static_cast<bool>(marking->other_bitmap))
              : std::nullopt;
  if (!limit) {
    vm.log()("G1's mark bitmap was not found");
    plan.may_hold_stale_garbage = true;
    return;
  }
  vm.log()("G1: mark bitmap at {}, TAMS at offset {} of a region", marking->bitmap.data,
           limit->offset);
  plan.bitmap = marking->bitmap;
  for (std::size_t i = 0; i < regions.size(); ++i) {
    Space& space = plan.spaces[i];
    if (space.generation != Generation::old || space.packing == Packing::none ||
        space.keeps_unmarked_objects)
      continue;
    // The first G1 unloads classes at remark, but trusts the new marks only from cleanup on.
    if (fields.has("G1OffsetTableContigSpace") &&
        regions[i].pointer({limit->offset + kWord}) > space.start) {
      plan.may_hold_stale_garbage = true;
    }
    const Address until = regions[i].pointer(*limit);
    if (space.start <= until && (until <= space.top || space.packing == Packing::humongous)) {
      space.tams = std::min(until, space.top);
      const auto byte_of = [&](Address address) {
        return plan.bitmap->data +
               ((address - plan.bitmap->heap_start) >> plan.bitmap->log_bytes_per_bit) / 8;
      };
      plan.may_hold_stale_garbage |=
          !vm.memory().gaps({byte_of(space.start), byte_of(space.tams)}).empty();
    } else {
      vm.findings().add(
          {FindingKind::bad_region, Severity::corrupt, space.start,
           fmt::format("the region at {} has its TAMS outside it, at {}", space.start, until)});
    }
  }
}

}  // namespace vmcore::hotspot
