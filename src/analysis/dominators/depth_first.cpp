#include "analysis/dominators/depth_first.hpp"

#include <algorithm>

#include "base/prefetch.hpp"

namespace vmcore {
namespace {

/// In a large heap nearly every step waits for memory. So the stack holds the edges that are still
/// to be followed, rather than nodes, and shows which loads to start early.
class DepthFirstSearch {
 public:
  DepthFirstSearch(const Edges& edges, ImmediateDominators& result, Predecessors& others)
      : edges_(edges),
        result_(result),
        others_(others),
        order_(result.order.data()),
        stack_(edges.all().size() + 2 * kFurthest),
        bottom_(stack_.data() + edges.all().size()) {}

  void run(std::span<const Vertex> roots) {
    // Edges into a root change nothing, so no search enters one.
    for (const Vertex root : roots) order_[root] = kWaitingRoot;
    for (const Vertex root : roots) {
      if (order_[root] == kWaitingRoot) search_from(root);
    }
  }

 private:
  struct Edge {
    Order from;
    Vertex to;
  };

  /// The edges of a large array that are not on the stack yet.
  struct Rest {
    Vertex node;
    std::span<const Vertex> targets;
    Edge* floor;
  };

  static constexpr Order kWaitingRoot = kNoObject;
  static constexpr std::size_t kFurthest = 24;
  static constexpr std::size_t kFew = 12;
  static constexpr std::size_t kAtOnce = 2048;

  void prefetch_node(Vertex node) const {
    load_early(&order_[node]);
    edges_.prefetch(node);
  }

  /// Each of the loads that lead to an edge's successors is started in turn.
  void look_ahead(const Edge* top) const {
    prefetch_node(top[kFurthest].to);
    load_early(edges_.of(top[kFurthest * 2 / 3].to).data());
    const Vertex soon = top[kFurthest / 3].to;
    if (const auto below = edges_.of(soon); !below.empty() && order_[soon] == kTop) {
      prefetch_node(below.front());
      prefetch_node(below.back());
    }
  }

  Edge* push(Edge* top, Vertex node, std::span<const Vertex> targets) {
    if (targets.size() > kAtOnce) [[unlikely]] {
      rests_.push_back({node, targets.subspan(kAtOnce), floor_});
      floor_ = top;
      targets = targets.first(kAtOnce);
    }
    const Order from = order_[node];
    const bool are_few = targets.size() <= kFew;
    Edge* const before = top;
    for (std::size_t i = targets.size(); i-- > 0;) {
      *--top = {from, targets[i]};
      if (are_few) prefetch_node(targets[i]);
    }
    if (are_few) {
      for (const Edge* each = top + 1; each < before; ++each)
        load_early(edges_.of(each->to).data());
    }
    return top;
  }

  void number(Vertex node, Order parent) {
    const Order order = order_[node] = ++result_.reachable;
    result_.dominator[order] = parent;
  }

  Edge* follow_stacked(Edge* top) {
    // Below its highest point so far, the stack's entries are old and no longer in the cache.
    const Edge* fresh = top;
    while (top != floor_) {
      if (top >= fresh) {
        look_ahead(top);
        fresh = top;
      }
      auto [from, node] = *top++;
      if (const Order known = order_[node]; known != kTop) {
        if (known != kWaitingRoot) others_.add(from, known);
        continue;
      }
      number(node, from);
      if (const auto below = edges_.of(node); !below.empty()) {
        top = push(top, node, below);
        fresh = std::min<const Edge*>(fresh, top + (below.size() > kFew ? 0 : 2 * kFurthest));
      }
    }
    return top;
  }

  void search_from(Vertex root) {
    number(root, kTop);
    floor_ = bottom_;
    Edge* top = follow_stacked(push(bottom_, root, edges_.of(root)));
    while (!rests_.empty()) {
      const Rest rest = rests_.back();
      rests_.pop_back();
      floor_ = rest.floor;
      top = follow_stacked(push(top, rest.node, rest.targets));
    }
  }

  const Edges& edges_;
  ImmediateDominators& result_;
  Predecessors& others_;
  Order* order_;
  FlatArray<Edge> stack_;  // from its end down
  Edge* bottom_;
  Edge* floor_ = nullptr;  // where the last of `rests_` is due
  std::vector<Rest> rests_;
};

}  // namespace

void search_depth_first(const Edges& edges, std::span<const Vertex> roots,
                        ImmediateDominators& result, Predecessors& others) {
  DepthFirstSearch(edges, result, others).run(roots);
}

}  // namespace vmcore
