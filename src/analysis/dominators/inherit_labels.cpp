#include "analysis/dominators/inherit_labels.hpp"

#include <bit>

#include "base/prefetch.hpp"

namespace vmcore {
namespace {

/// Labels the whole way up, so that no later climb takes it again.
void climb(std::span<const Node> parents, FlatArray<Label>& labels, Node start) {
  Node node = start;
  // A cycle leads back to a milestone, which moves ever more rarely.
  Node milestone = kTop;
  for (std::uint64_t steps = 1; labels.peek(node) == 0; ++steps) {
    if (std::has_single_bit(steps)) milestone = node;
    node = parents[node] != milestone ? parents[node] : kTop;
  }
  const Label label = labels.peek(node);
  for (node = start; labels.peek(node) == 0; node = parents[node]) labels.poke(node, label);
}

}  // namespace

void inherit_labels(std::span<const Node> parents, FlatArray<Label>& labels, unsigned jobs) {
  for_each_range(parents.size(), jobs, [&](Node first, Node end) {
    constexpr Node kAhead = 32;
    for (Node node = first; node < end; ++node) {
      if (const Node soon = end - node > kAhead ? parents[node + kAhead] : kUnreached;
          soon != kUnreached)
        load_early(&labels[soon]);
      const Node parent = parents[node];
      if (parent == kUnreached || labels.peek(node) != 0) continue;
      if (labels.peek(parent) == 0) [[unlikely]]
        climb(parents, labels, parent);
      labels.poke(node, labels.peek(parent));
    }
  });
}

}  // namespace vmcore
