#include "analysis/graph/path_builder.hpp"

#include "analysis/graph/link_names.hpp"
#include "analysis/graph/object_scan.hpp"

namespace vmcore {

void PathBuilder::add(const Root& root, std::span<const ObjectId> route) {
  const ObjectIndex& index = graph_.index();
  Path path{&root, {step_at(graph_, root.object, describe(root))}};
  for (std::size_t i = 1; i < route.size(); ++i) {
    const bool is_at_gap = i == kMostPathSteps / 2 && route.size() > kMostPathSteps;
    const std::size_t skipped = is_at_gap ? route.size() - kMostPathSteps : 0;
    i += skipped;
    const Address target = index.address_of(route[i]);
    unnamed_[index.address_of(route[i - 1])][target].push_back({paths_.size(), path.steps.size()});
    path.steps.push_back(step_at(graph_, target, ""));
    path.steps.back().skipped = skipped;
  }
  paths_.push_back(std::move(path));
}

std::vector<Path> PathBuilder::finish() {
  LinkScanner scanner(graph_.link_maps());
  for (auto& entry : unnamed_) {
    const HeapObject holder = object_at(graph_, entry.first);
    PlacesByTarget& wanted = entry.second;
    scanner.scan(holder, [&](const Link& link) {
      if (wanted.empty() || link.strength != Strength::strong) return;
      const auto found = wanted.find(link.target);
      if (found == wanted.end()) return;
      const std::string via = name_link(graph_.runtime(), holder, link);
      for (const Place place : found->second) paths_[place.path].steps[place.step].via = via;
      wanted.erase(found);
    });
  }
  return std::move(paths_);
}

}  // namespace vmcore
