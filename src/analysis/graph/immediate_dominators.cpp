#include "analysis/graph/immediate_dominators.hpp"

#include <algorithm>
#include <utility>

namespace vmcore {
namespace {

/// The edges that the search did not take, which are the only ones that can move a dominator.
class OtherEdges {
 public:
  struct Edge {
    Order from;
    Order to;
  };

  explicit OtherEdges(std::uint32_t nodes)
      : slab_size_(std::clamp<std::size_t>(nodes, 1, 1U << 23)), used_(slab_size_) {}

  void add(Edge edge) {
    if (used_ == slab_size_) [[unlikely]] {
      slabs_.emplace_back(slab_size_);
      used_ = 0;
    }
    slabs_.back()[used_++] = edge;
  }

  std::uint64_t size() const { return slabs_.size() * slab_size_ - (slab_size_ - used_); }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const FlatArray<Edge>& slab : slabs_) {
      for (const Edge edge : std::span(slab.data(), &slab == &slabs_.back() ? used_ : slab_size_))
        visit(edge);
    }
  }

 private:
  std::size_t slab_size_;
  std::size_t used_;
  std::vector<FlatArray<Edge>> slabs_;
};

/// Numbers the nodes, and leaves each one's parent in the search as its dominator.
class DepthFirstSearch {
 public:
  DepthFirstSearch(const Edges& edges, ImmediateDominators& result, OtherEdges& others,
                   ProgressBar& bar)
      : edges_(edges), result_(result), others_(others), bar_(bar), stack_(edges.nodes()) {}

  void run(std::span<const ObjectId> roots) {
    // Edges into a root change nothing, so no search enters one.
    for (const ObjectId root : roots) result_.order[root] = kWaitingRoot;
    for (const ObjectId root : roots) {
      if (result_.order[root] == kWaitingRoot) search_from(root);
    }
  }

 private:
  static constexpr Order kWaitingRoot = kNoObject;
  static constexpr std::size_t kAhead = 4;

  struct Suspended {
    ObjectId node;
    std::uint32_t next_edge;
  };

  Order number(ObjectId node, Order parent) {
    constexpr std::uint32_t kStep = 1U << 18;
    const Order order = result_.order[node] = ++result_.reachable;
    result_.dominator[order] = parent;
    if (order % kStep == 0) [[unlikely]]
      bar_.advance(kStep);
    return order;
  }

  void prefetch(ObjectId node) const {
    if (node == kNoObject) return;
    __builtin_prefetch(&result_.order[node]);
    edges_.prefetch(node);
  }

  /// In a large array, each of the loads that lead to an element's successors is started in turn.
  void look_ahead(std::span<const ObjectId> coming) const {
    prefetch(coming[3 * kAhead]);
    if (const ObjectId node = coming[2 * kAhead]; node != kNoObject)
      __builtin_prefetch(edges_.of(node).data());
    if (const ObjectId node = coming[kAhead]; node != kNoObject) {
      const std::span<const ObjectId> below = edges_.of(node);
      for (const ObjectId each : below.first(std::min(kAhead, below.size()))) prefetch(each);
    }
  }

  void search_from(ObjectId node) {
    Order from = number(node, kTop);
    std::span<const ObjectId> targets = edges_.of(node);
    std::size_t depth = 0;
    for (std::uint32_t next = 0;;) {
      if (next == targets.size()) {
        if (depth == 0) return;
        node = stack_[--depth].node;
        next = stack_[depth].next_edge;
        from = result_.order[node];
        targets = edges_.of(node);
      }
      if (next + 3 * kAhead < targets.size()) look_ahead(targets.subspan(next));
      const ObjectId target = targets[next++];
      if (target == kNoObject) [[unlikely]] {
        result_.dangling = node;
      } else if (const Order known = result_.order[target]; known != kTop) {
        if (known != kWaitingRoot && known != from) others_.add({from, known});
      } else {
        const Order child = number(target, from);
        const std::span<const ObjectId> below = edges_.of(target);
        if (below.empty()) continue;
        if (next != targets.size()) stack_[depth++] = {node, next};
        for (const ObjectId each : below.first(std::min(kAhead, below.size())).subspan(1))
          prefetch(each);
        node = target;
        from = child;
        targets = below;
        next = 0;
      }
    }
  }

  const Edges& edges_;
  ImmediateDominators& result_;
  OtherEdges& others_;
  ProgressBar& bar_;
  FlatArray<Suspended> stack_;
};

/// The other edges' sources, grouped by target.
struct Predecessors {
  FlatArray<std::uint32_t> count;  // by order
  FlatArray<Order> sources;
};

Predecessors group_by_target(const OtherEdges& others, std::uint32_t reachable) {
  // Positions are relative to a page, so that there may be more than 2^32 edges.
  Predecessors grouped{FlatArray<std::uint32_t>(std::size_t{reachable} + 1),
                       FlatArray<Order>(others.size())};
  FlatArray<std::uint32_t>& count = grouped.count;
  others.for_each([&](OtherEdges::Edge edge) { ++count[edge.to]; });
  std::vector<std::uint64_t> page_start(reachable / kIdsInPage + 1);
  std::uint64_t total = 0;
  for (std::size_t order = 0; order <= reachable; ++order) {
    if (order % kIdsInPage == 0) page_start[order / kIdsInPage] = total;
    const std::uint64_t position = total - page_start[order / kIdsInPage];
    total += std::exchange(count[order], position);
  }
  others.for_each([&](OtherEdges::Edge edge) {
    grouped.sources[page_start[edge.to / kIdsInPage] + count[edge.to]++] = edge.from;
  });
  for (std::size_t order = reachable; order > 0; --order) {
    if (order % kIdsInPage != 0) count[order] -= count[order - 1];
  }
  return grouped;
}

/// A pointer up a tree, with a figure for the stretch that it skips.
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
      constexpr std::size_t kAhead = 12;
      if (position > 2 * kAhead) {
        __builtin_prefetch(&forest[predecessors.sources[position - 2 * kAhead]]);
        __builtin_prefetch(&forest[forest[predecessors.sources[position - kAhead]].ancestor]);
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
                                              Progress progress) {
  const std::uint64_t nodes = edges.nodes();
  ProgressBar bar(progress, "finding dominators", nodes + nodes / 4 * 3);
  ImmediateDominators result{0, FlatArray<Order>(nodes), FlatArray<Order>(nodes + 1)};
  Predecessors predecessors;
  {
    OtherEdges others(edges.nodes());
    DepthFirstSearch(edges, result, others, bar).run(roots);
    edges.clear();
    predecessors = group_by_target(others, result.reachable);
  }
  bar.advance(nodes / 4);
  FlatArray<Shortcut> shortcuts(std::size_t{result.reachable} + 1);
  const FlatArray<Order> semi = find_semidominators(result, std::move(predecessors), shortcuts);
  bar.advance(nodes / 4);
  climb_to_dominators(result, semi, shortcuts);
  return result;
}

}  // namespace vmcore
