#pragma once

#include "analysis/dominators/predecessors.hpp"

namespace vmcore {

/// Numbers the vertices of `result`, and leaves each one's parent in the search as its dominator.
/// All other edges go to `others`.
void search_depth_first(const Edges& edges, std::span<const Vertex> roots,
                        ImmediateDominators& result, Predecessors& others);

}  // namespace vmcore
