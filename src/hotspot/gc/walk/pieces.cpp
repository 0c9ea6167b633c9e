#include "hotspot/gc/walk/pieces.hpp"

#include <algorithm>

#include "hotspot/gc/walk/object_finder.hpp"

namespace vmcore::hotspot {
namespace {

/// A guess only: old objects can linger inside fillers, and an array can hold anything.
Address guess_seam(const Vm& vm, const HeapPlan& plan, const Space& space, Address near) {
  constexpr std::uint64_t kSearchBytes = 16U << 10;
  constexpr unsigned kChain = 32;
  const auto buffer = std::ranges::upper_bound(plan.tlabs, near, {}, &Tlab::top);
  if (buffer != plan.tlabs.begin() && near < std::prev(buffer)->end) return {};
  const Address bound = buffer != plan.tlabs.end() ? std::min(buffer->top, space.top) : space.top;
  const AddressRange search{near, std::min(near + kSearchBytes, bound)};
  const Address found = ObjectFinder(vm, plan, space).find(search, bound, kChain);
  return found < search.end ? found : Address();
}

bool ends_at_false_seam(const Piece& piece) {
  return piece.range.end != piece.space->top && piece.reached != piece.range.end;
}

}  // namespace

std::vector<Piece> split_into_pieces(const Vm& vm, const HeapPlan& plan, unsigned jobs) {
  constexpr std::uint64_t kSmallestPiece = 8U << 20;
  constexpr unsigned kPiecesPerJob = 8;
  std::vector<Piece> pieces;
  for (const Space& space : plan.spaces) {
    if (space.packing == Packing::none || space.used().empty()) continue;
    pieces.push_back({&space, space.used()});
    if (space.packing != Packing::contiguous || jobs == 1) continue;
    const std::uint64_t stride =
        std::max(kSmallestPiece, space.used().size() / jobs / kPiecesPerJob);
    for (std::uint64_t at = stride; at < space.used().size(); at += stride) {
      if (const Address seam = guess_seam(vm, plan, space, space.start + at)) {
        pieces.back().range.end = seam;
        pieces.push_back({&space, {seam, space.top}});
      }
    }
  }
  return pieces;
}

bool join_at_false_seams(std::vector<Piece>& pieces, bool join_all) {
  if (std::ranges::none_of(pieces, ends_at_false_seam)) return false;
  std::vector<Piece> joined;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0 && pieces[i].space == pieces[i - 1].space &&
        (join_all || ends_at_false_seam(pieces[i - 1]))) {
      joined.back().range.end = pieces[i].range.end;
    } else {
      joined.push_back({pieces[i].space, pieces[i].range});
    }
  }
  pieces = std::move(joined);
  return true;
}

}  // namespace vmcore::hotspot
