#include "analysis/dominators/immediate_dominators.hpp"

#include <algorithm>
#include <utility>

#include "analysis/dominators/depth_first.hpp"
#include "base/prefetch.hpp"

namespace vmcore {
namespace {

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

/// Leaves each vertex's semidominator in `semi`.
void find_semidominators(const ImmediateDominators& tree, const Predecessors& predecessors,
                         FlatArray<Order>& semi, FlatArray<Shortcut>& forest) {
  Predecessors::Sorted sorted;
  std::span<const Order> sources;
  std::size_t position = 0;
  for (Order current = tree.reachable; current != kTop; --current) {
    const Order place = current % Predecessors::kBandSize;
    if (current == tree.reachable || place == Predecessors::kBandSize - 1) {
      const std::size_t count = predecessors.sort_band(current / Predecessors::kBandSize, sorted);
      sources = sorted.sources.all().first(count);
      position = 0;
    }
    Order lowest = forest[current].ancestor = tree.dominator[current];
    for (; position != sorted.ends[place]; ++position) {
      constexpr std::size_t kAhead = 20;
      if (position + 3 * kAhead < sources.size()) {
        load_early(&forest[sources[position + 3 * kAhead]]);
        load_early(&forest[forest[sources[position + 2 * kAhead]].ancestor]);
        load_early(&forest[forest[forest[sources[position + kAhead]].ancestor].ancestor]);
      }
      lowest = std::min(lowest, lowest_above(forest, sources[position], current));
    }
    semi[current] = forest[current].figure = lowest;
  }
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

ImmediateDominators find_immediate_dominators(Edges successors, std::span<const Vertex> roots,
                                              unsigned jobs, const Log& log) {
  const std::size_t vertices = successors.vertices();
  ImmediateDominators result{0, FlatArray<Order>(vertices, jobs),
                             FlatArray<Order>(vertices + 1, jobs)};
  FlatArray<Order> semi;
  FlatArray<Shortcut> shortcuts;
  {
    Predecessors predecessors(vertices);
    search_depth_first(successors, roots, result, predecessors);
    successors = {};
    log("searched it depth first");
    semi = FlatArray<Order>(std::size_t{result.reachable} + 1, jobs);
    shortcuts = FlatArray<Shortcut>(semi.size(), jobs);
    find_semidominators(result, predecessors, semi, shortcuts);
  }
  climb_to_dominators(result, semi, shortcuts);
  log("ran Semi-NCA");
  return result;
}

}  // namespace vmcore
