#include "vmcore/analysis/graph/dominators.hpp"

#include <queue>
#include <utility>

#include "analysis/graph/dominator_tree.hpp"
#include "analysis/graph/object_scan.hpp"

namespace vmcore {
namespace {

/// Counts nodes, and keeps the few that retain the most; the lower address wins a tie.
class LargestNodes {
 public:
  LargestNodes(const HeapGraph& graph, std::uint64_t most)
      : graph_(graph), most_(most), is_larger_{&graph.dominator_tree()}, kept_(is_larger_) {}

  void add(Order order) {
    ++total_;
    if (kept_.size() == most_) {
      if (kept_.empty() || !is_larger_(order, kept_.top())) return;
      kept_.pop();
    }
    kept_.push(order);
  }

  Retainers finish(std::uint64_t retained_bytes) {
    Retainers result{std::vector<Retainer>(kept_.size()), total_, retained_bytes,
                     graph_.dominator_tree().reachable_bytes()};
    for (; !kept_.empty(); kept_.pop())
      result.objects[kept_.size() - 1] = retainer_at(graph_, kept_.top());
    return result;
  }

 private:
  struct IsLarger {
    const DominatorTree* tree;
    bool operator()(Order left, Order right) const {
      return std::pair((*tree)[left].retained_bytes, (*tree)[right].id) >
             std::pair((*tree)[right].retained_bytes, (*tree)[left].id);
    }
  };

  const HeapGraph& graph_;
  std::uint64_t most_;
  IsLarger is_larger_;
  std::priority_queue<Order, std::vector<Order>, IsLarger> kept_;
  std::uint64_t total_ = 0;
};

}  // namespace

Retainers dominated_by(const HeapGraph& graph, Address parent, std::uint64_t most) {
  const ObjectId id = parent ? require_object(graph, parent) : kNoObject;
  const DominatorTree& tree = graph.dominator_tree();
  LargestNodes children(graph, most);
  const Order above = parent ? tree.order_of(id) : kTop;
  if (parent && above == kTop) return children.finish(0);
  const std::uint64_t all =
      tree[above].retained_bytes - (parent ? object_at(graph, parent).bytes : 0);
  // Once the bytes add up, no child is left.
  std::uint64_t found = 0;
  for (Order order = above + 1; order <= tree.last() && found < all; ++order) {
    if (tree.dominator(order) != above) continue;
    children.add(order);
    found += tree[order].retained_bytes;
  }
  return children.finish(all);
}

Retainers retained_by_instances(const HeapGraph& graph, std::span<const JavaClass* const> classes,
                                std::uint64_t most) {
  const DominatorTree& tree = graph.dominator_tree();
  std::vector<std::uint8_t> wanted(graph.runtime().classes().size());
  for (const JavaClass* each : classes) wanted.at(each->id) = 1;
  LargestNodes instances(graph, most);
  FlatArray<bool> is_counted(std::size_t{tree.last()} + 1);
  std::uint64_t retained_bytes = 0;
  for (Order order = 1; order <= tree.last(); ++order) {
    is_counted[order] = is_counted[tree.dominator(order)];
    if (wanted[tree[order].class_id] == 0) continue;
    instances.add(order);
    if (!std::exchange(is_counted[order], true)) retained_bytes += tree[order].retained_bytes;
  }
  return instances.finish(retained_bytes);
}

}  // namespace vmcore
