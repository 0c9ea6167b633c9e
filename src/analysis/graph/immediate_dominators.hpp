#pragma once

#include "analysis/graph/edges.hpp"
#include "vmcore/base/progress.hpp"

namespace vmcore {

/// A reachable node's place in depth-first order, from 1. A dominator's is always lower.
using Order = std::uint32_t;
/// What holds all the roots. As the order of a node, it means that the node is not reachable.
inline constexpr Order kTop = 0;

struct ImmediateDominators {
  std::uint32_t reachable = 0;
  FlatArray<Order> order;         ///< by node
  FlatArray<Order> dominator;     ///< by order
  ObjectId dangling = kNoObject;  ///< a reachable node with an edge to kNoObject
};

/// Semi-NCA without recursion, in O(edges log nodes). It clears `edges` as soon as it can.
ImmediateDominators find_immediate_dominators(Edges& edges, std::span<const ObjectId> roots,
                                              unsigned jobs, Progress progress);

}  // namespace vmcore
