#include "hotspot/gc/walk/linear_heap.hpp"

#include <algorithm>

#include "hotspot/gc/walk/fast_scan.hpp"
#include "hotspot/gc/walk/pieces.hpp"
#include "hotspot/gc/walk/space_walker.hpp"
#include "hotspot/gc/walk/walk_findings.hpp"
#include "memory/read_ahead.hpp"
#include "model/skipped_ranges.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore::hotspot {
namespace {

/// Of a humongous object, a walk may need the header alone.
class PieceLoader {
 public:
  PieceLoader(const AddressSpace& memory, std::span<const Piece> pieces) : memory_(memory) {
    for (const Piece& piece : pieces) {
      if (piece.space->packing == Packing::humongous) stops_.push_back(piece.range.begin);
    }
    if (!pieces.empty()) stops_.push_back(pieces.back().range.end);
    std::ranges::sort(stops_);
  }

  ReadAhead read_ahead(const Piece& piece) {
    const auto stop = std::ranges::lower_bound(stops_, piece.range.end);
    return {loader_, memory_,
            piece.space->packing == Packing::humongous ? AddressRange() : piece.range,
            stop != stops_.end() ? *stop : piece.range.end};
  }

 private:
  const AddressSpace& memory_;
  std::vector<Address> stops_;
  PageLoader loader_;
};

}  // namespace

const std::vector<HeapRegion>& LinearHeap::regions() const {
  return regions_.get([&] {
    auto regions = std::make_unique<std::vector<HeapRegion>>();
    for (const Space& space : plan_.spaces) {
      regions->push_back(space);
      if (space.packing != Packing::free_list) continue;
      SpaceWalker walker(
          vm_, plan_, space, [](std::span<const HeapObject>) {},
          [&](AddressRange skipped) { vm_.findings().add(explain_skip(skipped)); });
      walker.walk(space.used());
      regions->back().free_bytes = walker.free_bytes();
    }
    return regions;
  });
}

bool LinearHeap::may_show_stale_objects() const {
  bool may = false;
  Findings reported_elsewhere;
  reported_elsewhere.attempt(
      "the allocations", [&] { may = benign_causes_.make(vm_, plan_).may_show_stale_objects(); });
  return may;
}

/// For the rest of a humongous object, the space where it starts.
const Space* LinearHeap::space_of(Address address) const {
  const Space* space = space_holding(plan_, address);
  if (space == nullptr) return nullptr;
  while (space != plan_.spaces.data() && space->kind == RegionKind::humongous_continued) --space;
  return space;
}

/// A filler covers stale objects by right. It is skipped as too long if they run on into a new
/// buffer after it, so the cause may lie just past the end that it claims.
std::optional<BenignCause> LinearHeap::benign_cause_of(AddressRange extent) const {
  const BenignCauses& causes = benign_causes_.make(vm_, plan_);
  const Space* space = space_of(extent.begin);
  if (space == nullptr) return causes.at(Space(), extent);
  if (const std::optional<BenignCause> own = causes.at(*space, extent)) return own;
  const DecodedObject first = vm_.objects().decode(extent.begin);
  const Address end = extent.begin + first.bytes;
  const bool may_be_filler = first && first.java_class->is_array &&
                             first.java_class->element_kind == JavaKind::int32 && !extent.empty() &&
                             extent.end < end && end < space->top;
  return may_be_filler ? causes.at(*space, {end, end + kWord}) : std::nullopt;
}

Finding LinearHeap::explain_skip(AddressRange skipped) const {
  return skip_finding(*this, skipped, explain_bad_header(vm_, skipped.begin));
}

WalkCoverage LinearHeap::walk(ObjectSink& sink, unsigned jobs, Findings& findings) const {
  constexpr int kTriesWithSeams = 2;
  jobs = std::max(jobs, 1U);
  std::vector<Piece> pieces = split_into_pieces(vm_, plan_, jobs);
  const auto workers = static_cast<unsigned>(std::clamp<std::size_t>(pieces.size(), 1, jobs));
  PieceLoader loader(vm_.memory(), pieces);
  const std::size_t lead = std::size_t{2} * workers;
  for (const Piece& piece : std::span(pieces).first(std::min(lead, pieces.size())))
    loader.read_ahead(piece).start();
  int tries = 0;
  do {
    vm_.log()("walking {} pieces on {} threads", pieces.size(), workers);
    sink.begin(workers);
    parallel_for(pieces.size(), workers, [&](std::size_t index, unsigned worker) {
      Piece& piece = pieces[index];
      piece.skipped.clear();
      if (index + lead < pieces.size()) loader.read_ahead(pieces[index + lead]).start();
      ReadAhead disk = loader.read_ahead(piece);
      SpaceWalker walker(
          vm_, plan_, *piece.space,
          [&](std::span<const HeapObject> batch) {
            if (!batch.empty()) disk.reached(batch.back().address);
            sink.take(worker, batch);
          },
          [&](AddressRange skipped) { piece.skipped.push_back(skipped); });
      piece.reached = walker.walk(piece.range);
      piece.free_bytes = walker.free_bytes();
    });
  } while (join_at_false_seams(pieces, ++tries >= kTriesWithSeams));

  WalkCoverage coverage;
  for (const Space& space : plan_.spaces) coverage.used_bytes += space.used().size();
  for (const Piece& piece : pieces) {
    coverage.used_bytes -= piece.free_bytes;
    // What an allocation has yet to clear may be parsed as objects, up to a second break.
    std::optional<BenignCause> earlier;
    for (const AddressRange skipped : piece.skipped) {
      coverage.skipped_bytes += skipped.size();
      coverage.skipped.push_back(skipped);
      if (vm_.findings().knows_cause_at(skipped.begin)) continue;
      Finding finding = explain_skip(skipped);
      if (earlier && finding.severity == Severity::corrupt) earlier->apply(finding);
      if (!earlier) earlier = benign_cause_of(skipped);
      findings.add(std::move(finding));
    }
  }
  vm_.log()("walked {} bytes", coverage.used_bytes);
  return coverage;
}

std::optional<HeapObject> LinearHeap::object_containing(Address address, Findings& findings) const {
  const Space* space = space_of(address);
  if (space == nullptr || space->packing == Packing::none) return std::nullopt;
  std::optional<HeapObject> found;
  SpaceWalker walker(
      vm_, plan_, *space,
      [&](std::span<const HeapObject> batch) {
        const auto after = std::ranges::upper_bound(batch, address, {}, &HeapObject::address);
        if (after != batch.begin() && address - after[-1].address < after[-1].bytes)
          found = after[-1];
      },
      [&](AddressRange skipped) {
        if (skipped.contains(address)) findings.add(explain_skip(skipped));
      });
  // The object after it shows whether an array's length is right, so go a little further.
  const Address next = walker.walk({space->start, address + 1});
  if (found && next < space->top && vm_.classes()[found->class_id].is_array) {
    const Address array = found->address;
    found.reset();
    walker.walk({array, std::min(space->top, next + kLargeObjectBytes)});
  }
  return found;
}

void LinearHeap::classes_of(std::span<const Address> objects, std::span<ClassId> classes) const {
  vm_.objects().classes_of(objects, classes);
}

bool LinearHeap::holds_objects(AddressRange range) const {
  const Space* space = space_of(range.begin);
  return space != nullptr &&
         ObjectFinder(vm_, plan_, *space)
                 .find_leading_to({range.begin, range.begin + 1}, range.end) == range.begin;
}

}  // namespace vmcore::hotspot
