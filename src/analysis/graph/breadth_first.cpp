#include "analysis/graph/breadth_first.hpp"

#include <algorithm>
#include <utility>

#include "base/memory_room.hpp"

namespace vmcore {

BreadthFirst::BreadthFirst(const HeapGraph& graph)
    : scanner_(graph.link_maps()),
      graph_(graph),
      index_(graph.index()),
      links_(graph.runtime().links()),
      bar_(graph.options().progress, "finding paths", index_.size()) {
  // The queue holds nearly every object if one array refers to them all.
  memory_room().require(std::uint64_t{index_.size()} * (sizeof came_from_[0] + sizeof queue_[0]),
                        "the search for paths");
  came_from_ = FlatArray<std::uint32_t>(index_.size());
}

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
