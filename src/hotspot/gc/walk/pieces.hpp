#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// The part of a space that one thread walks, and what came of that.
struct Piece {
  const Space* space;
  AddressRange range;

  Address reached;
  std::vector<AddressRange> skipped;
  std::uint64_t free_bytes = 0;
};

/// One piece for each region. A large space is cut at seams, which are guessed object starts.
std::vector<Piece> split_into_pieces(const Vm& vm, const HeapPlan& plan, unsigned jobs);

/// A seam is true if the walk before it ended exactly there. If any is not, this removes it, or
/// with `join_all` every seam, and returns true: the walk must then be repeated.
bool join_at_false_seams(std::vector<Piece>& pieces, bool join_all);

}  // namespace vmcore::hotspot
