#include "openj9/heap/walked_heap.hpp"

#include <algorithm>
#include <atomic>
#include <deque>

#include "memory/read_ahead.hpp"
#include "model/skipped_ranges.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore::openj9 {
namespace {

/// Small enough for its objects to stay in the CPU's cache until they are handed on.
constexpr std::uint64_t kPieceBytes = 1U << 18;

struct Piece {
  const Space* space;
  AddressRange range;
};

/// What the core lacks is one piece, however much a damaged region claims.
void add_pieces(const AddressSpace& memory, const Space& space, std::vector<Piece>& pieces) {
  if (space.packing == Packing::none) return;
  const bool is_divisible = space.packing == Packing::linear || space.packing == Packing::marked;
  for (Address start = space.start; start < space.top; start = pieces.back().range.end) {
    Address end = is_divisible ? std::min(start + kPieceBytes, space.top) : space.top;
    if (is_divisible && memory.view(start).empty()) {
      const std::vector<Segment> gaps = memory.gaps({start, space.top});
      if (!gaps.empty())
        end = std::max(end, Address(gaps.front().range.end.value() & ~(kWord - 1)));
    }
    pieces.push_back({&space, {start, end}});
  }
}

/// Where a linear piece's first block starts is known only once the piece before it is walked. So
/// each thread walks from a guess, and again if that turns out wrong.
class Relay {
 public:
  explicit Relay(std::size_t pieces) : reached_(pieces) {}

  void walk(std::size_t index, const Piece& piece, SpaceWalker& walker) {
    // The next thread must not wait for ever if this one fails.
    struct Handover {
      std::atomic<std::uint64_t>& place;
      Address reached;
      ~Handover() {
        place = reached.value();
        place.notify_all();
      }
    } handover{reached_[index], piece.range.end};
    const Space& space = *piece.space;
    Address start = piece.range.begin;
    if (space.packing == Packing::linear && start != space.start) {
      const std::atomic<std::uint64_t>& before = reached_[index - 1];
      const AddressRange guessed =
          before == 0 ? walker.walk_from_guess(space, piece.range) : AddressRange();
      before.wait(0);
      start = Address(before);
      handover.reached = guessed.begin == start ? guessed.end : piece.range.end;
      if (guessed.begin == start) return;
    }
    handover.reached = walker.walk(space, {start, piece.range.end});
  }

 private:
  std::vector<std::atomic<std::uint64_t>> reached_;  // zero until it is known
};

}  // namespace

WalkedHeap::WalkedHeap(const Vm& vm)
    : vm_(vm),
      plan_(read_heap_plan(vm)),
      sizes_(vm),
      blocks_(vm),
      regions_(plan_.spaces.begin(), plan_.spaces.end()) {}

WalkCoverage WalkedHeap::walk(ObjectSink& sink, unsigned jobs, Findings& findings) const {
  constexpr std::size_t kPiecesAhead = 8;
  std::vector<Piece> pieces;
  for (const Space& space : plan_.spaces) add_pieces(vm_.memory(), space, pieces);
  const auto workers =
      static_cast<unsigned>(std::clamp<std::size_t>(pieces.size(), 1, std::max(jobs, 1U)));
  std::deque<SpaceWalker> walkers;
  while (walkers.size() < workers) walkers.emplace_back(vm_, plan_, sizes_);
  Relay relay(pieces.size());
  PageLoader loader;
  std::mutex mutex;
  WalkCoverage coverage;
  sink.begin(workers);
  parallel_for(pieces.size(), workers, [&](std::size_t index, unsigned worker) {
    SpaceWalker& walker = walkers[worker];
    relay.walk(index, pieces[index], walker);
    if (walker.objects().empty() && walker.skipped().empty()) return;
    if (index % kPiecesAhead == 0) {
      const AddressRange ahead{pieces[index].range.end, pieces.back().range.end};
      ReadAhead(loader, vm_.memory(), ahead, ahead.end).start();
    }
    std::uint64_t bytes = 0;
    for (const HeapObject& object : walker.objects()) bytes += object.bytes;
    sink.take(worker, walker.objects());
    const std::scoped_lock lock(mutex);
    coverage.used_bytes += bytes;
    std::ranges::copy(walker.skipped(), std::back_inserter(coverage.skipped));
  });
  account_for_skips(coverage, vm_.findings(),
                    [&](AddressRange skipped) { findings.add(explain_skip(skipped)); });
  return coverage;
}

std::vector<HeapRegion> WalkedHeap::regions_with_free_bytes() const {
  struct Sink final : ObjectSink {
    explicit Sink(const WalkedHeap& heap) : plan(heap.plan_), used(plan.spaces.size()) {}
    void begin(unsigned /*workers*/) override {}
    void take(unsigned /*worker*/, std::span<const HeapObject> objects) override {
      std::uint64_t bytes = 0;
      for (std::size_t i = 0; i < objects.size(); ++i) {
        // The size of an array counts its leaves, which are regions of their own.
        const Address next = i + 1 < objects.size() ? objects[i + 1].address
                                                    : plan.space_at(objects[i].address)->top;
        bytes += std::min(objects[i].bytes, next - objects[i].address);
      }
      if (!objects.empty())
        used[plan.space_at(objects.front().address) - plan.spaces.data()] += bytes;
    }
    const HeapPlan& plan;
    std::vector<std::atomic<std::uint64_t>> used;
  } sink(*this);
  walk(sink, available_cpus(), vm_.findings());
  std::vector<HeapRegion> regions = regions_;
  for (std::size_t i = 0; i < regions.size(); ++i) {
    const std::uint64_t size = regions[i].used().size();
    if (plan_.spaces[i].packing != Packing::none)
      regions[i].free_bytes = size - std::min<std::uint64_t>(size, sink.used[i]);
  }
  return regions;
}

Finding WalkedHeap::explain_skip(AddressRange skipped) const {
  return skip_finding(*this, skipped, blocks_.explain(skipped.begin));
}

std::optional<BenignCause> WalkedHeap::benign_cause_of(AddressRange extent) const {
  // Marking moves nothing, so what it trips over was damaged before.
  const std::optional<GcState> state = vm_.gc().gc_state();
  if (state && state->phase != GcPhase::mark && state->kind != GcKind::concurrent)
    return kDuringCollection;
  const bool is_newest = std::ranges::any_of(plan_.buffers, [&](const OpenBuffer& buffer) {
    return buffer.is_in_use && extent.end == buffer.range.begin;
  });
  if (!is_newest) return std::nullopt;
  return kWhileAllocating;
}

std::optional<HeapObject> WalkedHeap::object_containing(Address address, Findings& findings) const {
  const Space* space = plan_.space_at(address);
  if (space == nullptr) return std::nullopt;
  std::vector<Piece> pieces;
  add_pieces(vm_.memory(), *space, pieces);
  SpaceWalker walker(vm_, plan_, sizes_);
  std::optional<HeapObject> found;
  Address next = space->start;
  for (const Piece& piece : pieces) {
    if (piece.range.begin > address) break;
    next = walker.walk(*space, {next, piece.range.end});
    const auto after =
        std::ranges::upper_bound(walker.objects(), address, {}, &HeapObject::address);
    if (after != walker.objects().begin()) found = after[-1];
    for (const AddressRange skipped : walker.skipped()) {
      if (skipped.contains(address)) findings.add(explain_skip(skipped));
    }
  }
  const bool covers =
      found && address - found->address < blocks_.at(found->address, space->top).room;
  return covers ? found : std::nullopt;
}

void WalkedHeap::classes_of(std::span<const Address> objects, std::span<ClassId> classes) const {
  std::array<HeapObject, 64> decoded;
  for (std::size_t first = 0; first < objects.size(); first += decoded.size()) {
    const std::size_t count = std::min(decoded.size(), objects.size() - first);
    sizes_.decode_many(objects.subspan(first, count), decoded);
    for (std::size_t i = 0; i < count; ++i) classes[first + i] = decoded[i].class_id;
  }
}

bool WalkedHeap::holds_objects(AddressRange range) const {
  return blocks_.find_leading_to({range.begin, range.begin + 1}, range.end) == range.begin;
}

Address WalkedHeap::copy_of(Address original) const {
  return vm_.reference_format().needs_resolving ? vm_.objects().current(original) : original;
}

}  // namespace vmcore::openj9
