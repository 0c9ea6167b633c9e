#pragma once

#include "analysis/graph/object_scan.hpp"
#include "vmcore/analysis/graph/leaks.hpp"

namespace vmcore {

/// `along` sees every object, in a scan that is made anyway.
std::vector<Suspect> find_suspects(const HeapGraph& graph, Findings& findings,
                                   const BatchVisitor& along);

}  // namespace vmcore
