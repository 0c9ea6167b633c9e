#include "analysis/graph/breadth_first.hpp"

#include <algorithm>
#include <utility>

#include "analysis/dominators/dominator_tree.hpp"

namespace vmcore {
namespace {

/// Any way to an object ends in a chain of sole referrers, which dominate it, and before that
/// passes only objects that lead to shared ones. Empty without a dominator tree.
FlatArray<std::uint64_t> ways_to(const HeapGraph& graph, std::span<const ObjectId> goals) {
  const DominatorTree* tree = graph.dominator_tree_at_hand();
  if (tree == nullptr ||
      !std::ranges::all_of(goals, [&](ObjectId id) { return tree->is_reached(node_of(id)); }))
    return {};
  FlatArray<std::uint64_t> bits(tree->arrays().leads_to_shared.size());
  std::ranges::copy(tree->arrays().leads_to_shared, bits.data());
  for (const ObjectId goal : goals) {
    for (Node node = node_of(goal); !has_bit(bits.all(), node); node = tree->dominator(node))
      bits[node / 64] |= std::uint64_t{1} << (node % 64);
  }
  return bits;
}

}  // namespace

BreadthFirst::BreadthFirst(const HeapGraph& graph, std::span<const ObjectId> goals)
    : scanner_(graph.link_maps()),
      graph_(graph),
      index_(graph.index()),
      links_(graph.runtime().links()),
      worth_a_visit_(ways_to(graph, goals)),
      came_from_(index_.size()),
      bar_(graph.options().progress, "finding paths", index_.size()) {}

void BreadthFirst::start_at(bool (*chosen)(const Root&)) {
  std::vector<const Root*> roots;
  for (const Root& root : graph_.roots()) {
    if (root.strength == Strength::strong && chosen(root)) roots.push_back(&root);
  }
  std::ranges::stable_sort(roots, {}, [](const Root* root) { return root->kind; });
  for (const Root* root : roots) {
    const ObjectId id = index_.find(root->object);
    if (reach(id, root->object, kFromRoot)) roots_[id] = root;
  }
}

void BreadthFirst::note_progress(std::size_t objects) {
  constexpr std::size_t kStep = 1U << 16;
  unreported_ += objects;
  if (unreported_ >= kStep) bar_.advance(std::exchange(unreported_, 0));
}

std::vector<ObjectId> BreadthFirst::route_to(ObjectId id) const {
  std::vector<ObjectId> route{id};
  while (came_from_[route.back()] != kFromRoot) route.push_back(came_from_[route.back()] - 1);
  std::ranges::reverse(route);
  return route;
}

}  // namespace vmcore
