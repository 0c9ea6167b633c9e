#pragma once

#include "analysis/graph/immediate_dominators.hpp"

namespace vmcore {

/// The edges that a search did not take, which are the only ones that can move a dominator.
struct OtherEdges {
  struct Edge {
    Order from;
    Order to;
  };

  FlatArray<Edge> storage;
  std::span<const Edge> all;
};

/// Numbers the nodes of `result`, and leaves each one's parent in the search as its dominator.
OtherEdges search_depth_first(const Edges& edges, std::span<const ObjectId> roots,
                              ImmediateDominators& result, ProgressBar& bar);

}  // namespace vmcore
