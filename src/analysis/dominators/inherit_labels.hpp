#pragma once

#include "analysis/dominators/node.hpp"
#include "base/flat_array.hpp"

namespace vmcore {

/// What a pass over a tree says of a node. Zero is none.
using Label = std::uint8_t;

/// Gives each node without a label that of its nearest ancestor with one. kTop must have one, which
/// nodes in a cycle get too. A node whose parent is kUnreached gets none.
void inherit_labels(std::span<const Node> parents, FlatArray<Label>& labels, unsigned jobs);

}  // namespace vmcore
