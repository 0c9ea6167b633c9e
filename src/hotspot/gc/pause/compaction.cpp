#include "hotspot/gc/pause/compaction.hpp"

#include "hotspot/gc/allocations.hpp"
#include "hotspot/gc/pause/adjusted_roots.hpp"
#include "hotspot/gc/pause/gc_threads.hpp"

namespace vmcore::hotspot {
namespace {

class AdjustingBarrier final : public Barrier {
 public:
  AdjustingBarrier(Moves moves, RangeMap adjusted, AdjustedRoots roots)
      : moves_(std::move(moves)), adjusted_(std::move(adjusted)), roots_(std::move(roots)) {}

  Address resolve(std::uint64_t pointer) const override {
    const auto known = roots_.objects.find(Address(pointer));
    if (known != roots_.objects.end() && known->second) return known->second;
    const Address object = find(pointer, roots_.are_new);
    // While some roots are rewritten and others not, one that was not listed may be either.
    const bool may_be_other = !roots_.objects.empty() && !moves_.starts.contains(object);
    return may_be_other ? find(pointer, !roots_.are_new) : object;
  }

  Address resolve_root(std::uint64_t pointer, Address slot) const override {
    const auto known = roots_.by_slot.find(slot);
    return known != roots_.by_slot.end() ? known->second : resolve(pointer);
  }

  Address resolve_field(std::uint64_t pointer, Address slot) const override {
    return find(pointer, static_cast<bool>(adjusted_.find(slot)));
  }

 private:
  /// A pointer to no live object must not pass for one to whatever lies there now.
  Address find(std::uint64_t pointer, bool is_new) const {
    const Address object = (is_new ? moves_.by_new : moves_.by_old).find(Address(pointer));
    return object ? object : Address(pointer | 1);
  }

  Moves moves_;
  RangeMap adjusted_;
  AdjustedRoots roots_;
};

class MovingBarrier final : public Barrier {
 public:
  explicit MovingBarrier(RangeMap elsewhere) : elsewhere_(std::move(elsewhere)) {}

  Address resolve(std::uint64_t pointer) const override {
    const Address object = elsewhere_.find(Address(pointer));
    return object ? object : Address(pointer);
  }

 private:
  RangeMap elsewhere_;
};

class MarkedObjects {
 public:
  MarkedObjects(const Vm& stored, const MarkBitmap& bitmap)
      : vm_(stored), bitmap_(bitmap), forwarding_(stored), memory_(stored.memory()) {}

  /// Calls `visit(address, new address or null, bytes)` for each, in address order.
  template <class Visit>
  void for_each(AddressRange range, const Visit& visit) {
    const ObjectDecoder& objects = vm_.objects();
    std::array<Address, 256> addresses;
    std::array<HeapObject, addresses.size()> decoded;
    std::size_t count = 0;
    const auto flush = [&] {
      objects.decode_many(std::span(addresses).first(count), decoded);
      for (const HeapObject& object : std::span(decoded).first(std::exchange(count, 0))) {
        const std::uint8_t* mark = memory_.find(object.address, kWord);
        if (object.bytes != 0 && mark != nullptr)
          visit(object.address, forwarding_.new_address(load<std::uint64_t>(mark)), object.bytes);
      }
    };
    Address previous;
    for_each_mark(vm_, bitmap_, range, [&](Address mark) {
      const Address at(mark.value() & ~(objects.format().alignment - 1));
      if (std::exchange(previous, at) == at) return;
      addresses[count++] = at;
      if (count == addresses.size()) flush();
    });
    flush();
  }

 private:
  const Vm& vm_;
  const MarkBitmap& bitmap_;
  FullGcForwarding forwarding_;
  MemoryWindow memory_;
};

}  // namespace

GcPhase numbered_full_gc_phase(std::string_view title) {
  constexpr std::string_view kLead = "Phase ";
  constexpr std::array kPhases{GcPhase::mark, GcPhase::compute_addresses, GcPhase::adjust_pointers,
                               GcPhase::compact, GcPhase::cleanup};
  // JDK 8 writes only "phase 3".
  if (title.size() <= kLead.size() || !title.substr(1).starts_with(kLead.substr(1)))
    return GcPhase::unknown;
  const auto index = static_cast<std::size_t>(title[kLead.size()] - '1');
  return index < kPhases.size() ? kPhases.at(index) : GcPhase::unknown;
}

void read_partly_adjusted(const Vm& stored, const HeapPlan& plan, Moves moves,
                          const AdjustProgress& progress, RootProgress roots, PausedHeap& heap) {
  if (plan.spaces.empty()) throw CorruptData(Address(), "the heap has no spaces");
  moves.finish();
  SlotReadings readings(stored, moves);
  const StoredRoots stored_roots(stored, readings);
  AdjustedSlots adjusted = find_adjusted_slots(
      stored, plan, readings, progress, stored_roots.possible_objects(),
      addresses_in_use(read_gc_threads(stored), stored.references().heap_range()));
  AdjustedRoots decided{.are_new = true};
  heap.are_roots_in_flux = roots == RootProgress::unknown ||
                           (roots == RootProgress::before_heap && !adjusted.is_any_adjusted);
  if (heap.are_roots_in_flux) decided = stored_roots.decide(adjusted.is_any_adjusted);
  heap.doubtful_references = adjusted.doubtful + decided.doubtful;
  heap.barrier = std::make_unique<AdjustingBarrier>(std::move(moves), std::move(adjusted.slots),
                                                    std::move(decided));
}

void read_partly_moved(RangeMap elsewhere, PausedHeap& heap) {
  heap.barrier = std::make_unique<MovingBarrier>(std::move(elsewhere));
}

void note_sliding_objects(const Vm& stored, const HeapPlan& plan, const RangeMap& elsewhere,
                          PausedHeap& heap) {
  // A smaller object is copied by loading all of it and then storing all of it.
  constexpr std::uint64_t kCopiedAtOnceBytes = 16;
  const FullGcForwarding forwarding(stored);
  for (const Address address :
       addresses_in_use(read_gc_threads(stored), stored.references().heap_range())) {
    const DecodedObject object = stored.objects().decode(address);
    const Space* space = space_holding(plan, address);
    // JDK 8 forwards a humongous object to itself.
    if (!object || forwarding.new_address(object.mark) != address ||
        (space != nullptr && space->packing == Packing::humongous))
      continue;
    const Address original = elsewhere.find(address);
    if ((!original || original == address) && object.bytes > kCopiedAtOnceBytes)
      heap.in_flight.push_back({address, address + object.bytes});
  }
}

void read_marked_compaction(const Vm& stored, const HeapPlan& plan, const MarkBitmap& bitmap,
                            GcPhase phase, PausedHeap& heap) {
  MarkedObjects live(stored, bitmap);
  if (phase == GcPhase::compact) {
    // An object whose old header is still there is whole, whether or not it has been copied.
    RangeMap elsewhere;
    for (const Space& space : plan.spaces) {
      live.for_each({space.start, space.end}, [&](Address from, Address to, std::uint64_t bytes) {
        if (to && to != from) elsewhere.add(to, bytes, from);
      });
    }
    elsewhere.finish();
    note_sliding_objects(stored, plan, elsewhere, heap);
    return read_partly_moved(std::move(elsewhere), heap);
  }
  Moves moves(stored, plan);
  AdjustProgress progress;
  for (const Space& space : plan.spaces) {
    // Archived objects never move, and not all of them are marked.
    const bool is_pinned = space.kind == RegionKind::archive;
    if (is_pinned) {
      moves.by_old.add(space.used());
      moves.by_new.add(space.used());
    }
    live.for_each(space.used(), [&](Address from, Address to, std::uint64_t bytes) {
      moves.add({from, to ? to : from, from, is_pinned ? 0 : bytes});
    });
    progress.add_unknown(space.used());
  }
  read_partly_adjusted(stored, plan, std::move(moves), progress, RootProgress::unknown, heap);
}

}  // namespace vmcore::hotspot
