#include "hotspot/gc/linear_heap.hpp"

#include <algorithm>

#include "hotspot/gc/space_walker.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore::hotspot {

LinearHeap::LinearHeap(const Vm& vm, HeapPlan plan)
    : vm_(vm), plan_(std::move(plan)), regions_(plan_.spaces.begin(), plan_.spaces.end()) {}

/// A guess only: old objects can linger inside fillers, and an array can hold anything.
Address LinearHeap::guess_seam(const Space& space, Address near) const {
  constexpr std::uint64_t kSearchBytes = 16U << 10;
  constexpr unsigned kChain = 32;
  const auto buffer = std::ranges::upper_bound(plan_.buffers, near, {}, &AllocationBuffer::top);
  if (buffer != plan_.buffers.begin() && near < std::prev(buffer)->end) return {};
  const Address bound =
      buffer != plan_.buffers.end() ? std::min(buffer->top, space.top) : space.top;
  const AddressRange search{near, std::min(near + kSearchBytes, bound)};
  const Address found = ObjectFinder(vm_.memory(), vm_.objects()).find(search, bound, kChain);
  return found < search.end ? found : Address();
}

std::vector<LinearHeap::Piece> LinearHeap::split(unsigned jobs) const {
  constexpr std::uint64_t kSmallestPiece = 8U << 20;
  constexpr unsigned kPiecesPerJob = 8;
  std::vector<Piece> pieces;
  for (const Space& space : plan_.spaces) {
    if (space.packing == Packing::none || space.used().empty()) continue;
    pieces.push_back({&space, space.used()});
    if (space.packing != Packing::contiguous || jobs == 1 || vm_.pause() != Pause::none) continue;
    const std::uint64_t stride =
        std::max(kSmallestPiece, space.used().size() / jobs / kPiecesPerJob);
    for (std::uint64_t at = stride; at < space.used().size(); at += stride) {
      if (const Address seam = guess_seam(space, space.start + at)) {
        pieces.back().range.end = seam;
        pieces.push_back({&space, {seam, space.top}});
      }
    }
  }
  return pieces;
}

/// A seam is true if the walk before it ended exactly there. Returns whether any was not.
bool LinearHeap::join_at_false_seams(std::vector<Piece>& pieces, bool join_all) {
  const auto is_false = [&](std::size_t i) {
    return pieces[i].range.end != pieces[i].space->top && pieces[i].reached != pieces[i].range.end;
  };
  bool any_false = false;
  std::vector<Piece> joined;
  for (std::size_t i = 0; i < pieces.size(); ++i) any_false = any_false || is_false(i);
  if (!any_false) return false;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0 && pieces[i].space == pieces[i - 1].space && (join_all || is_false(i - 1))) {
      joined.back().range.end = pieces[i].range.end;
    } else {
      joined.push_back(pieces[i]);
    }
  }
  pieces = std::move(joined);
  return true;
}

void LinearHeap::note_pause(Findings& findings) const {
  if (vm_.pause() == Pause::none) return;
  findings.add({"gc_in_progress", Severity::inconclusive, Address(),
                vm_.pause() == Pause::full
                    ? "the core was taken during a full collection: objects may be missed or "
                      "counted twice, and references may point to where objects were going"
                    : "the core was taken during a collection: copied objects are counted once, "
                      "but those being copied may be missed"});
}

WalkCoverage LinearHeap::walk(ObjectSink& sink, unsigned jobs, Findings& findings) const {
  constexpr int kTriesWithSeams = 2;
  note_pause(findings);
  std::vector<Piece> pieces = split(std::max(jobs, 1U));
  const auto workers =
      static_cast<unsigned>(std::clamp<std::size_t>(pieces.size(), 1, std::max(jobs, 1U)));
  for (int tries = 1;; ++tries) {
    vm_.log()("walking {} pieces on {} threads", pieces.size(), workers);
    Findings met;
    sink.begin(workers);
    parallel_for(pieces.size(), workers, [&](std::size_t index, unsigned worker) {
      Piece& piece = pieces[index];
      SpaceWalker walker(vm_, plan_, *piece.space, met,
                         [&](std::span<const HeapObject> batch) { sink.take(worker, batch); });
      piece.reached = walker.walk(piece.range);
      piece.skipped_bytes = walker.skipped_bytes();
    });
    if (join_at_false_seams(pieces, tries >= kTriesWithSeams)) continue;

    findings.add_all(met);
    WalkCoverage coverage;
    for (const Space& space : plan_.spaces) coverage.used_bytes += space.used().size();
    for (const Piece& piece : pieces) coverage.skipped_bytes += piece.skipped_bytes;
    vm_.log()("walked {} bytes", coverage.used_bytes);
    return coverage;
  }
}

std::optional<HeapObject> LinearHeap::object_containing(Address address, Findings& findings) const {
  auto space = std::ranges::upper_bound(plan_.spaces, address, {}, &Space::end);
  if (space == plan_.spaces.end() || !space->used().contains(address)) return std::nullopt;
  while (space != plan_.spaces.begin() && space->kind == "humongous_continued") --space;
  if (space->packing == Packing::none) return std::nullopt;

  note_pause(findings);
  std::optional<HeapObject> last;
  SpaceWalker walker(vm_, plan_, *space, findings,
                     [&](std::span<const HeapObject> batch) { last = batch.back(); });
  walker.walk({space->start, address + 1});
  return last && address - last->address < last->bytes ? last : std::nullopt;
}

}  // namespace vmcore::hotspot
