#pragma once

#include "analysis/graph/immediate_dominators.hpp"
#include "vmcore/analysis/graph/dominators.hpp"

namespace vmcore {

/// The strongly reachable objects by their Order. A loop over rising orders meets each dominator
/// before what it dominates.
class DominatorTree {
 public:
  struct Node {
    std::uint64_t retained_bytes;
    ObjectId id;
    ClassId class_id;
  };

  DominatorTree(const HeapGraph& graph, Findings& findings);

  /// The highest order.
  Order last() const { return links_.reachable; }
  /// kTop if the object is not strongly reachable.
  Order order_of(ObjectId id) const { return links_.order[id]; }
  Order dominator(Order order) const { return links_.dominator[order]; }
  const Node& operator[](Order order) const { return nodes_[order]; }
  std::uint64_t reachable_bytes() const { return nodes_[kTop].retained_bytes; }

 private:
  ImmediateDominators links_;
  FlatArray<Node> nodes_;
};

Retainer retainer_at(const HeapGraph& graph, Order order);

}  // namespace vmcore
