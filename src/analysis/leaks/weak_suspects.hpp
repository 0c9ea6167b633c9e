#pragma once

#include "vmcore/analysis/graph/leaks.hpp"

namespace vmcore {

/// What only finalizers or SoftReferences keep, where that is a large part of the heap. The
/// suspects have no path, share or description yet.
std::vector<Suspect> find_weak_suspects(const HeapGraph& graph);

}  // namespace vmcore
