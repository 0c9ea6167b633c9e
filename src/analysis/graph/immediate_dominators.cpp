#include "analysis/graph/immediate_dominators.hpp"

#include <algorithm>
#include <utility>

#include "analysis/graph/depth_first.hpp"
#include "base/prefetch.hpp"

namespace vmcore {
namespace {

/// The other edges' sources, grouped by target.
struct Predecessors {
  FlatArray<std::uint32_t> count;  // by order
  FlatArray<Order> sources;
};

Predecessors group_by_target(std::span<const OtherEdges::Edge> others, std::uint32_t reachable,
                             unsigned jobs) {
  // Positions are relative to a page, so that there may be more than 2^32 edges.
  Predecessors grouped{FlatArray<std::uint32_t>(std::size_t{reachable} + 1, jobs),
                       FlatArray<Order>(others.size(), jobs)};
  FlatArray<std::uint32_t>& count = grouped.count;
  constexpr std::size_t kAhead = 16;
  const auto target_after = [&](std::size_t index, std::size_t steps) {
    return others[std::min(index + steps, others.size() - 1)].to;
  };
  for (std::size_t i = 0; i < others.size(); ++i) {
    load_early(&count[target_after(i, 2 * kAhead)]);
    ++count[others[i].to];
  }
  std::vector<std::uint64_t> page_start(reachable / kIdsInPage + 1);
  std::uint64_t total = 0;
  bool has_wrapped = false;
  for (std::size_t order = 0; order <= reachable; ++order) {
    if (order % kIdsInPage == 0) page_start[order / kIdsInPage] = total;
    const std::uint64_t position = total - page_start[order / kIdsInPage];
    total += std::exchange(count[order], position);
    has_wrapped |= total - page_start[order / kIdsInPage] > UINT32_MAX;
  }
  if (has_wrapped || total != others.size()) {
    throw InputError(FindingKind::too_many_references,
                     "more than 2^32 references lead to a few objects, which is the limit for "
                     "retained sizes; `histogram` and `paths` still work");
  }
  const auto place_for = [&](Order target) {
    return grouped.sources.data() + page_start[target / kIdsInPage] + count[target];
  };
  for (std::size_t i = 0; i < others.size(); ++i) {
    load_early(&count[target_after(i, 2 * kAhead)]);
    load_early(place_for(target_after(i, kAhead)));
    *place_for(others[i].to) = others[i].from;
    ++count[others[i].to];
  }
  for (std::size_t order = reachable; order > 0; --order) {
    if (order % kIdsInPage != 0) count[order] -= count[order - 1];
  }
  return grouped;
}

/// A pointer to an ancestor, with a value for the path that it skips.
struct Shortcut {
  Order ancestor;
  std::uint32_t figure;
};

/// The lowest semidominator on the way from `node` up to the first node not after `current`.
/// The way is compressed by reversing it and walking back, which needs no stack.
Order lowest_above(FlatArray<Shortcut>& forest, Order node, Order current) {
  if (node <= current) return node;
  Order below = kTop;
  while (forest[node].ancestor > current)
    below = std::exchange(node, std::exchange(forest[node].ancestor, below));
  const Order top = forest[node].ancestor;
  Order lowest = forest[node].figure;
  while (below != kTop) {
    Shortcut& step = forest[below];
    lowest = std::min(lowest, step.figure);
    below = std::exchange(step, {top, lowest}).ancestor;
  }
  return lowest;
}

/// Returns each node's semidominator, by order.
FlatArray<Order> find_semidominators(const ImmediateDominators& tree, Predecessors predecessors,
                                     FlatArray<Shortcut>& forest) {
  std::size_t position = predecessors.sources.size();
  for (Order current = tree.reachable; current != kTop; --current) {
    Order semi = forest[current].ancestor = tree.dominator[current];
    for (std::uint32_t left = predecessors.count[current]; left != 0; --left) {
      constexpr std::size_t kAhead = 20;
      if (position > 3 * kAhead) {
        const auto source_after = [&](std::size_t steps) {
          return predecessors.sources[position - steps];
        };
        load_early(&forest[source_after(3 * kAhead)]);
        load_early(&forest[forest[source_after(2 * kAhead)].ancestor]);
        load_early(&forest[forest[forest[source_after(kAhead)].ancestor].ancestor]);
      }
      semi = std::min(semi, lowest_above(forest, predecessors.sources[--position], current));
    }
    forest[current].figure = semi;
    predecessors.count[current] = semi;
  }
  return std::move(predecessors.count);
}

/// Raises each parent to the nearest dominator of it that is not after the semidominator. Plain
/// climbing is quadratic on a long list whose items are shared, so each node keeps a skew-binary
/// jump, with its depth as the figure.
void climb_to_dominators(ImmediateDominators& tree, const FlatArray<Order>& semi,
                         FlatArray<Shortcut>& jumps) {
  jumps[kTop] = {kTop, 0};
  for (Order current = 1; current <= tree.reachable; ++current) {
    Order above = tree.dominator[current];
    while (above > semi[current]) {
      const Order far = jumps[above].ancestor;
      above = far >= semi[current] ? far : tree.dominator[above];
    }
    tree.dominator[current] = above;
    const Shortcut first = jumps[above];
    const Shortcut second = jumps[first.ancestor];
    const bool equal_lengths =
        first.figure - second.figure == second.figure - jumps[second.ancestor].figure;
    jumps[current] = {equal_lengths ? second.ancestor : above, first.figure + 1};
  }
}

}  // namespace

ImmediateDominators find_immediate_dominators(Edges& edges, std::span<const ObjectId> roots,
                                              unsigned jobs, Progress progress) {
  const std::uint64_t nodes = edges.nodes();
  ProgressBar bar(progress, "finding dominators", nodes + nodes / 4 * 3);
  ImmediateDominators result{0, FlatArray<Order>(nodes, jobs), FlatArray<Order>(nodes + 1)};
  Predecessors predecessors;
  {
    const OtherEdges others = search_depth_first(edges, roots, result, bar);
    edges.clear();
    predecessors = group_by_target(others.all, result.reachable, jobs);
  }
  bar.advance(nodes / 4);
  FlatArray<Shortcut> shortcuts(std::size_t{result.reachable} + 1, jobs);
  const FlatArray<Order> semi = find_semidominators(result, std::move(predecessors), shortcuts);
  bar.advance(nodes / 4);
  climb_to_dominators(result, semi, shortcuts);
  return result;
}

}  // namespace vmcore
