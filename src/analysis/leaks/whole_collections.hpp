#pragma once

#include "vmcore/analysis/graph/leaks.hpp"

namespace vmcore {

/// Replaces each suspect that is only a part of a collection by that collection: a developer knows
/// the HashMap, not its table or its nodes, and the HashSet, not the map inside. The suspects must
/// have their paths.
void name_whole_collections(const HeapGraph& graph, std::vector<Suspect>& suspects,
                            Findings& findings);

}  // namespace vmcore
