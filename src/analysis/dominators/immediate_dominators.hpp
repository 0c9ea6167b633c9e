#pragma once

#include "analysis/dominators/edges.hpp"
#include "vmcore/base/log.hpp"

namespace vmcore {

/// A reachable vertex's place in depth-first order, from 1. A dominator's is always lower. As the
/// order of a vertex, kTop means that it is not reachable.
using Order = std::uint32_t;

struct ImmediateDominators {
  std::uint32_t reachable = 0;
  FlatArray<Order> order;      ///< by vertex
  FlatArray<Order> dominator;  ///< by order
};

/// Semi-NCA without recursion, in O(edges log vertices).
ImmediateDominators find_immediate_dominators(Edges successors, std::span<const Vertex> roots,
                                              unsigned jobs, const Log& log);

}  // namespace vmcore
