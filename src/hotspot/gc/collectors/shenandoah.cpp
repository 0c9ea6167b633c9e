#include <algorithm>
#include <array>

#include "base/only_match.hpp"
#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/pause/compaction.hpp"
#include "hotspot/gc/pause/gc_timers.hpp"
#include "hotspot/gc/pause/pause.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::array<std::pair<std::string_view, RegionKind>, 10> kShenandoahKinds{{
    {"ShenandoahHeapRegion::_empty_uncommitted", RegionKind::free},
    {"ShenandoahHeapRegion::_empty_committed", RegionKind::free},
    {"ShenandoahHeapRegion::_trash", RegionKind::free},
    {"ShenandoahHeapRegion::_regular", RegionKind::regular},
    {"ShenandoahHeapRegion::_pinned", RegionKind::regular},
    {"ShenandoahHeapRegion::_humongous_start", RegionKind::humongous},
    {"ShenandoahHeapRegion::_pinned_humongous_start", RegionKind::humongous},
    {"ShenandoahHeapRegion::_humongous_cont", RegionKind::humongous_continued},
    {"ShenandoahHeapRegion::_cset", RegionKind::collection_set},
    {"ShenandoahHeapRegion::_pinned_cset", RegionKind::collection_set},
}};

void read_shenandoah_regions(const Vm& vm, const StructPtr& heap, HeapPlan& plan,
                             Findings& findings) {
  const Capability fields = vm.capability("shenandoah");
  std::map<std::int64_t, RegionKind> kinds;
  for (const auto& [key, kind] : kShenandoahKinds) kinds[fields.constant(key)] = kind;
  const std::int64_t trash = fields.constant("ShenandoahHeapRegion::_trash");
  const Member bottom = fields.member("ShenandoahHeapRegion::_bottom");
  const Member top = fields.member("ShenandoahHeapRegion::_top");
  const Member end = fields.member("ShenandoahHeapRegion::_end");
  const Member state = fields.member("ShenandoahHeapRegion::_state");
  const StructPtr table = heap.follow(fields.member("ShenandoahHeap::_regions"));
  const std::uint64_t count =
      checked_count(heap.integer(fields.member("ShenandoahHeap::_num_regions")), Limits::kRegions,
                    heap.address(), "the number of regions");
  for (std::uint64_t i = 0; i < count; ++i) {
    const StructPtr region = table.follow_element(i);
    const auto read = [&] {
      const auto kind = kinds.find(region.integer(state));
      if (kind == kinds.end()) {
        throw CorruptData(region.address(), fmt::format("the one at {} has the unknown state {}",
                                                        region.address(), region.integer(state)));
      }
      const bool is_free = kind->second == RegionKind::free;
      plan.spaces.push_back(
          {{region.pointer(bottom), region.pointer(is_free ? bottom : top), region.pointer(end),
            kind->second, is_free ? Generation::free : Generation::old}});
      // Until weak references are cleared, they may lead into regions that were given up.
      plan.may_hold_stale_garbage |=
          kind->first == trash || kind->second == RegionKind::collection_set;
    };
    findings.attempt("a region", read, FindingKind::bad_region);
  }
}

/// False between cycles, when no reference leads to an object that has been copied.
bool shenandoah_may_have_copies(const Vm& vm, const StructPtr& heap) {
  HeapPlan plan;
  Findings damage;
  damage.attempt("the regions", [&] { read_shenandoah_regions(vm, heap, plan, damage); });
  return !damage.complete() || std::ranges::find(plan.spaces, RegionKind::collection_set,
                                                 &Space::kind) != plan.spaces.end();
}

}  // namespace

void plan_shenandoah(const Vm& vm, const StructPtr& heap, HeapPlan& plan) {
  read_shenandoah_regions(vm, heap, plan, vm.findings());
}

/// The words of its record of the heap.
std::vector<Address> shenandoah_timer_holders(const Vm& vm) {
  constexpr std::uint64_t kHeapRecordBytes = 4096;
  return words_of(vm, vm.capability("heap").static_pointer("Universe::_collectedHeap").address(),
                  kHeapRecordBytes);
}

void read_shenandoah_compaction(const Vm& stored, const HeapPlan& plan, GcPhase phase,
                                PausedHeap& heap) {
  // The marking context is not exported. It starts with a shift, the heap's start and words, and
  // the bitmap, which has a strong and a weak bit for each possible start of an object.
  const AddressRange range = stored.references().heap_range();
  const unsigned log_bytes = std::countr_zero(stored.objects().format().alignment) - 1;
  OnlyMatch<Address> data;
  for (const Address context : shenandoah_timer_holders(stored)) {
    const std::vector<Address> words = words_of(stored, context, 5 * kWord);
    if (words.size() == 5 && words[1] == range.begin && words[2].value() == range.size() / kWord &&
        words[4].value() == range.size() >> log_bytes) {
      data.offer(words[3]);
    }
  }
  const std::optional<Address> found = data.get();
  if (!found)
    throw InputError(FindingKind::missing_field, "Shenandoah's mark bitmap was not found");
  read_marked_compaction(stored, plan, {range.begin, *found, log_bytes}, phase, heap);
}

std::unique_ptr<Barrier> open_shenandoah_barrier(const Vm& vm, AddressRange heap) {
  const StructPtr record = vm.capability("heap").static_pointer("Universe::_collectedHeap");
  if (is_compacting(vm.pause()) || !shenandoah_may_have_copies(vm, record)) return nullptr;
  return make_mark_forwarding_barrier(vm, heap, heap);
}

}  // namespace vmcore::hotspot
