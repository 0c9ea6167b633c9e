#include "analysis/graph/breadth_first.hpp"

#include <algorithm>
#include <utility>

#include "analysis/graph/link_names.hpp"

namespace vmcore {

BreadthFirst::BreadthFirst(const HeapGraph& graph)
    : scanner_(graph.link_maps()),
      graph_(graph),
      index_(graph.index()),
      links_(graph.runtime().links()),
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

Path BreadthFirst::describe_route(const Root& root, std::span<const ObjectId> route) {
  Path path{&root, {step_at(graph_, root.object, describe(root))}};
  for (std::size_t i = 1; i < route.size(); ++i) {
    const std::size_t skipped = i == kMostPathSteps / 2 && route.size() > kMostPathSteps
                                    ? route.size() - kMostPathSteps
                                    : 0;
    i += skipped;
    const HeapObject holder = object_at(graph_, index_.address_of(route[i - 1]));
    const Address target = index_.address_of(route[i]);
    std::string via;
    scanner_.scan(holder, [&](const Link& link) {
      if (via.empty() && link.target == target && link.strength == Strength::strong)
        via = name_link(graph_.runtime(), holder, link);
    });
    path.steps.push_back(step_at(graph_, target, std::move(via)));
    path.steps.back().skipped = skipped;
  }
  return path;
}

}  // namespace vmcore
