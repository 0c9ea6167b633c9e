#pragma once

#include "analysis/dominators/referrer_table.hpp"
#include "vmcore/base/log.hpp"

namespace vmcore {

struct Dominators {
  FlatArray<Node> by_node;
  /// A bit for each node: whether it has several referrers, or is a root.
  FlatArray<std::uint64_t> is_shared;
  /// Whether it is shared, or leads to one that is.
  FlatArray<std::uint64_t> leads_to_shared;
};

/// An object with one referrer is dominated by it. So only the shared objects, their referrers and
/// the places where the ways to those fork make up the graph that Semi-NCA is run on.
/// Throws InputError if that has 2^32 edges.
Dominators find_dominators(ReferrerTable& referrers, std::span<const Node> roots, unsigned jobs,
                           const Log& log);

}  // namespace vmcore
