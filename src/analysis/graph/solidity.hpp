#pragma once

#include "base/flat_array.hpp"
#include "vmcore/analysis/heap_graph.hpp"

namespace vmcore {

/// By ObjectId. What no root reaches is left as `free`, which is zero. `tree` may be null.
FlatArray<Solidity> trace_solidities(const HeapGraph& graph, const DominatorTree* tree,
                                     Findings& findings);

}  // namespace vmcore
