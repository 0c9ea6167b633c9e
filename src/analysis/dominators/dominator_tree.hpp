#pragma once

#include "analysis/dominators/node.hpp"
#include "vmcore/analysis/graph/dominators.hpp"

namespace vmcore {

/// Each object's dominator and retained size, at 8 bytes an object and in the order of the heap.
class DominatorTree {
 public:
  struct Arrays {
    std::span<const Node> dominators;
    std::span<const std::uint32_t> low_words;
    std::span<const std::uint16_t> high_words;
    std::span<const std::uint64_t> is_shared;
    std::span<const std::uint64_t> leads_to_shared;
  };

  DominatorTree(const HeapGraph& graph, Findings& findings);
  /// Those of another tree, which must outlive this.
  explicit DominatorTree(const Arrays& arrays) : arrays_(arrays) {}

  const Arrays& arrays() const { return arrays_; }
  /// How many nodes there are, with kTop and those that are not reached.
  std::size_t size() const { return arrays_.dominators.size(); }
  /// kUnreached if the object is not strongly reachable, and for kTop.
  Node dominator(Node node) const { return arrays_.dominators[node]; }
  bool is_reached(Node node) const { return dominator(node) != kUnreached; }
  /// More than that of any node under it; zero for one that is not reached.
  [[gnu::always_inline]] std::uint64_t retained_bytes(Node node) const {
    const std::uint64_t high = arrays_.high_words.empty() ? 0 : arrays_.high_words[node];
    return (high << 32 | arrays_.low_words[node]) * kWord;
  }
  std::uint64_t reachable_bytes() const { return retained_bytes(kTop); }
  /// Whether `left` retains more, or as much from a lower address.
  bool is_larger(Node left, Node right) const {
    return std::pair(retained_bytes(left), right) > std::pair(retained_bytes(right), left);
  }

 private:
  struct Storage;
  std::shared_ptr<const Storage> storage_;
  Arrays arrays_;
};

/// kTop unless a strongly reachable object starts at `object`.
Node reached_node_at(const HeapGraph& graph, Address object);
Address address_of(const HeapGraph& graph, Node node);
const JavaClass& class_of(const HeapGraph& graph, Node node);
Retainer retainer_at(const HeapGraph& graph, Node node);

}  // namespace vmcore
