// The one-threaded full collection of Serial and CMS, of G1 before JDK 10, and of Parallel without
// UseParallelOldGC. It has no bitmap: the first word of each run of dead objects points past it.

#include <algorithm>
#include <unordered_set>

#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/pause/compaction.hpp"
#include "hotspot/gc/pause/gc_threads.hpp"

namespace vmcore::hotspot {
namespace {

class SerialCompaction {
 public:
  SerialCompaction(const Vm& vm, const HeapPlan& plan)
      : vm_(vm), plan_(plan), objects_(vm.objects()), forwarding_(vm) {}

  /// Before any object has moved.
  void add_live_objects(const Space& space, Moves& moves) const {
    for (Address at = space.start; at < space.top;) {
      if (const Address live = end_of_dead_run(space, at)) {
        at = live;
        continue;
      }
      const DecodedObject object = objects_.decode(at);
      if (!object) throw CorruptData(at, objects_.describe_error(at, object));
      const Address to = forwarding_.new_address(object.mark);
      moves.add({at, to ? to : at, at, object.bytes});
      at += block_bytes(space, object);
    }
  }

  /// While objects move, a space holds those that have arrived, then leftovers, and then those
  /// that are still where they were.
  void add_unmoved_objects(const Space& space, RangeMap& elsewhere, PausedHeap& heap) const {
    Address at = space.start;
    Address last = at;
    for (DecodedObject object; at < space.top && (object = objects_.decode(at)) &&
                               (object.mark & kTagMask) == kUnlocked;) {
      last = at;
      at += block_bytes(space, object);
    }
    if (at == space.top) return;
    std::vector<Move> chain;
    // In a space that is not begun, the first dead run is where the next live object will go.
    if (const Address live = at < space.top ? end_of_dead_run(space, at) : Address()) {
      const bool is_whole = follow_chain(space, live, chain) &&
                            (at == space.start || chain.empty() || chain.front().to == at);
      if (is_whole) return add(chain, elsewhere);
    }
    const Address arrived_until = at;
    std::unordered_set<Address> dead_ends;
    // The last object that seemed to have arrived may be half copied, or a leftover that is too
    // long.
    for (at = last; at < space.top; at += objects_.format().alignment) {
      const auto mark = vm_.memory().try_read<std::uint64_t>(at);
      if (!mark) break;
      if (!forwarding_.new_address(*mark) || dead_ends.contains(at)) continue;
      if (follow_chain(space, at, chain)) {
        note_headless_object(arrived_until, chain.front(), heap);
        return add(chain, elsewhere);
      }
      for (const Move& move : chain) dead_ends.insert(move.from);
    }
  }

 private:
  static constexpr std::uint64_t kTagMask = 3;
  static constexpr std::uint64_t kUnlocked = 1;

  static void add(std::span<const Move> chain, RangeMap& elsewhere) {
    for (const Move& move : chain) elsewhere.add(move.to, move.bytes, move.from);
  }

  /// memmove() may write an object's first bytes last, when its old header is long overwritten.
  /// All that shows then is the room between the last that arrived and the next to come.
  void note_headless_object(Address start, const Move& next, PausedHeap& heap) const {
    if (next.to <= start || next.from < next.to) return;
    const std::vector<Address> in_use =
        addresses_in_use(read_gc_threads(vm_), AddressRange{start, start + 1});
    if (!in_use.empty()) heap.in_flight.push_back({start, next.to});
  }

  std::uint64_t block_bytes(const Space& space, const DecodedObject& object) const {
    return std::max(object.bytes, space.packing == Packing::free_list ? plan_.smallest_block : 0);
  }

  /// Null unless a run of dead objects starts at `at`.
  Address end_of_dead_run(const Space& space, Address at) const {
    const Address word = vm_.memory().try_read<Address>(at).value_or(Address());
    return word.value() % kWord == 0 && at < word && word <= space.top ? word : Address();
  }

  /// Whether forwarded objects lead from `at` to the top, each to be put right after the last.
  /// Headers that earlier collections left in dead space do not.
  bool follow_chain(const Space& space, Address at, std::vector<Move>& chain) const {
    chain.clear();
    while (at < space.top) {
      if (const Address live = chain.empty() ? Address() : end_of_dead_run(space, at)) {
        at = live;
        continue;
      }
      const DecodedObject object = objects_.decode(at);
      const Address to = forwarding_.new_address(object.mark);
      if (!object || !to || to == at || (!chain.empty() && !may_follow(chain.back(), to)))
        return false;
      chain.push_back({at, to, at, object.bytes});
      at += block_bytes(space, object);
    }
    return at == space.top;
  }

  bool may_follow(const Move& last, Address to) const {
    return to == last.to + last.bytes ||
           to == last.to + std::max(last.bytes, plan_.smallest_block) ||
           std::ranges::binary_search(plan_.spaces, to, {}, &Space::start);
  }

  const Vm& vm_;
  const HeapPlan& plan_;
  const ObjectDecoder& objects_;
  FullGcForwarding forwarding_;
};

}  // namespace

void read_serial_compaction(const Vm& stored, const HeapPlan& plan, GcPhase phase,
                            PausedHeap& heap) {
  const SerialCompaction compaction(stored, plan);
  if (phase == GcPhase::compact) {
    RangeMap elsewhere;
    for (const Space& space : plan.spaces) {
      if (!space.is_humongous()) compaction.add_unmoved_objects(space, elsewhere, heap);
    }
    elsewhere.finish();
    note_sliding_objects(stored, plan, elsewhere, heap);
    return read_partly_moved(std::move(elsewhere), heap);
  }
  Moves moves(stored, plan);
  AdjustProgress progress;
  for (const Space& space : plan.spaces) {
    if (space.packing != Packing::none) compaction.add_live_objects(space, moves);
    progress.add_unknown(space.used());
  }
  read_partly_adjusted(stored, plan, std::move(moves), progress, RootProgress::before_heap, heap);
}

}  // namespace vmcore::hotspot
