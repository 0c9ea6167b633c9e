#include "vmcore/analysis/graph/dominators.hpp"

#include <mutex>

#include "analysis/dominators/dominator_tree.hpp"
#include "analysis/dominators/inherit_labels.hpp"
#include "analysis/graph/object_scan.hpp"

namespace vmcore {
namespace {

/// Counts nodes, and keeps the few that retain the most.
class LargestNodes {
 public:
  LargestNodes(const HeapGraph& graph, std::uint64_t most)
      : graph_(&graph), tree_(&graph.dominator_tree()), most_(most) {}

  void add(Node node) {
    ++total_;
    keep(node);
  }

  void merge(const LargestNodes& other) {
    total_ += other.total_;
    for (const Node node : other.kept_) keep(node);
  }

  Retainers finish(std::uint64_t retained_bytes) {
    Retainers result{{}, total_, retained_bytes, tree_->reachable_bytes()};
    std::ranges::sort_heap(kept_, IsLarger{tree_});
    result.objects.reserve(kept_.size());
    for (const Node node : kept_) result.objects.push_back(retainer_at(*graph_, node));
    return result;
  }

 private:
  struct IsLarger {
    const DominatorTree* tree;
    bool operator()(Node left, Node right) const { return tree->is_larger(left, right); }
  };

  void keep(Node node) {
    if (kept_.size() == most_) {
      if (kept_.empty() || !tree_->is_larger(node, kept_.front())) return;
      std::ranges::pop_heap(kept_, IsLarger{tree_});
      kept_.pop_back();
    }
    kept_.push_back(node);
    std::ranges::push_heap(kept_, IsLarger{tree_});
  }

  const HeapGraph* graph_;
  const DominatorTree* tree_;
  std::uint64_t most_;
  std::vector<Node> kept_;  // a heap, with the smallest first
  std::uint64_t total_ = 0;
};

/// Adds the nodes that `is_wanted` accepts to `largest`, and returns the sum of their `bytes_of`.
template <class IsWanted, class BytesOf>
std::uint64_t collect(const HeapGraph& graph, LargestNodes& largest, const IsWanted& is_wanted,
                      const BytesOf& bytes_of) {
  const LargestNodes empty = largest;
  std::mutex mutex;
  std::uint64_t total = 0;
  for_each_range(graph.dominator_tree().size(), graph.options().jobs, [&](Node first, Node end) {
    LargestNodes part = empty;
    std::uint64_t bytes = 0;
    for (Node node = first; node < end; ++node) {
      if (!is_wanted(node)) continue;
      part.add(node);
      bytes += bytes_of(node);
    }
    const std::scoped_lock lock(mutex);
    largest.merge(part);
    total += bytes;
  });
  return total;
}

}  // namespace

Retainers dominated_by(const HeapGraph& graph, Address parent, std::uint64_t most) {
  const Node above = parent ? node_of(require_object(graph, parent)) : kTop;
  const DominatorTree& tree = graph.dominator_tree();
  LargestNodes children(graph, most);
  return children.finish(collect(
      graph, children,
      [above, dominators = tree.arrays().dominators](Node node) {
        return dominators[node] == above;
      },
      [&](Node node) { return tree.retained_bytes(node); }));
}

Retainers retained_by_instances(const HeapGraph& graph, std::span<const JavaClass* const> classes,
                                std::uint64_t most) {
  constexpr Label kOutside = 1;
  constexpr Label kInside = 2;
  const DominatorTree& tree = graph.dominator_tree();
  std::vector<std::uint8_t> wanted(graph.runtime().classes().size());
  for (const JavaClass* each : classes) wanted.at(each->id) = 1;
  FlatArray<bool> is_instance(tree.size());
  FlatArray<Label> labels(tree.size());
  scan_objects(graph, "finding instances", [&](const ObjectBatch& batch) {
    Node node = node_of(batch.first);
    for (const HeapObject& object : batch.objects) {
      if (wanted[object.class_id] != 0 && tree.is_reached(node)) {
        is_instance[node] = true;
        labels[node] = kInside;
      }
      ++node;
    }
  });
  labels[kTop] = kOutside;
  inherit_labels(tree.arrays().dominators, labels, graph.options().jobs);
  LargestNodes instances(graph, most);
  return instances.finish(collect(
      graph, instances, [&](Node node) { return is_instance[node]; },
      [&](Node node) {
        return labels[tree.dominator(node)] == kOutside ? tree.retained_bytes(node) : 0;
      }));
}

}  // namespace vmcore
