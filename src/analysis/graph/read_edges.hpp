#pragma once

#include "analysis/graph/edges.hpp"
#include "vmcore/analysis/heap_graph.hpp"

namespace vmcore {

/// Fills `edges` with the strong references of all objects. Throws InputError, before any memory
/// runs out, if there is not enough of it for a dominator tree.
void read_edges(const HeapGraph& graph, Edges& edges);

}  // namespace vmcore
