#include "vmcore/analysis/graph/paths.hpp"

#include <algorithm>

#include "analysis/dominators/dominator_tree.hpp"
#include "analysis/graph/breadth_first.hpp"
#include "analysis/graph/path_builder.hpp"

namespace vmcore {
namespace {

using RootFilter = bool (*)(const Root&);

bool any_root(const Root& /*root*/) {
  return true;
}

bool is_outside_heap(const Root& root) {
  return !root.in_heap;
}

bool is_lasting_root(const Root& root) {
  if (root.in_heap) return false;
  return root.kind == RootKind::system_class || root.kind == RootKind::jni_global ||
         root.kind == RootKind::vm || (root.kind == RootKind::thread && root.object == root.thread);
}

void search_until_reached(BreadthFirst& search, std::vector<ObjectId> missing) {
  search.run(
      [&] {
        while (!missing.empty() && search.has_reached(missing.back())) missing.pop_back();
        return missing.empty();
      },
      [](ObjectId, ObjectId, bool) {});
}

/// Each round starts at further roots, for the objects that the earlier ones did not reach.
std::vector<Path> paths_in_rounds(const HeapGraph& graph, std::span<const Address> objects,
                                  std::initializer_list<RootFilter> rounds) {
  std::vector<ObjectId> ids;
  ids.reserve(objects.size());
  for (const Address object : objects) ids.push_back(require_object(graph, object));
  BreadthFirst search(graph, ids);
  for (const RootFilter chosen : rounds) {
    search.start_at(chosen);
    search_until_reached(search, ids);
  }
  PathBuilder paths(graph);
  for (const ObjectId id : ids) {
    if (search.has_reached(id)) {
      const std::vector<ObjectId> route = search.route_to(id);
      paths.add(search.root_of(route.front()), route);
    } else {
      paths.add_empty();
    }
  }
  return paths.finish();
}

/// Finds the other ways into the last steps of a shortest route.
class OtherRoutes {
 public:
  OtherRoutes(const HeapGraph& graph, std::vector<ObjectId> route, std::uint64_t most)
      : graph_(graph),
        search_(graph, std::span(route).last(1)),
        route_(std::move(route)),
        first_watched_(route_.size() - std::min(route_.size(), kWatched)),
        most_(most),
        marks_(graph.index().size()),
        joins_(route_.size() - first_watched_) {
    for (std::size_t step = 1; step <= joins_.size(); ++step)
      marks_[route_[first_watched_ + step - 1]] = kOnRoute | step;
  }

  /// Adds paths until there are `most`, nearest the object first.
  void add_to(PathBuilder& paths) {
    if (const std::size_t last = last_step_with_other_ways()) {
      search_.start_at(any_root);
      search_.run(
          [&] { return joins_[last - 1].size() >= most_; },
          [&](ObjectId holder, ObjectId target, bool is_new) { see(holder, target, is_new); });
    }
    for (std::size_t step = joins_.size(); step > 0; --step) {
      const std::span rest = std::span(route_).subspan(first_watched_ + step - 1);
      add_other_roots(rest, paths);
      for (const ObjectId holder : joins_[step - 1]) {
        if (paths.paths().size() >= most_) return;
        std::vector<ObjectId> route = search_.route_to(holder);
        route.insert(route.end(), rest.begin(), rest.end());
        paths.add(search_.root_of(route.front()), route);
      }
    }
  }

 private:
  // Each object is labelled with the last step of the shortest route that its own path passes,
  // from 1.
  static constexpr std::size_t kWatched = 0x7f;
  static constexpr std::uint8_t kOnRoute = 0x80;

  /// Zero if each step has only the one before for a referrer.
  std::size_t last_step_with_other_ways() const {
    const DominatorTree* tree = graph_.dominator_tree_at_hand();
    if (tree == nullptr || route_.size() == 1) return joins_.size();
    for (std::size_t position = route_.size() - 1;
         position >= std::max<std::size_t>(first_watched_, 1); --position) {
      if (has_bit(tree->arrays().is_shared, node_of(route_[position])))
        return position - first_watched_ + 1;
    }
    return 0;
  }

  void see(ObjectId holder, ObjectId target, bool is_new) {
    const std::uint8_t behind = marks_[holder] & kWatched;
    if ((marks_[target] & kOnRoute) == 0) {
      if (is_new && behind != 0) marks_[target] = behind;
      return;
    }
    const std::size_t step = marks_[target] & kWatched;
    const std::size_t position = first_watched_ + step - 1;
    // A root object is alive whatever refers to it, so its referrers are left out, unless it is the
    // object that was asked for.
    if (behind >= step || (position == 0 ? route_.size() > 1 : holder == route_[position - 1]))
      return;
    std::vector<ObjectId>& joins = joins_[step - 1];
    if (joins.size() < most_ && (joins.empty() || joins.back() != holder)) joins.push_back(holder);
  }

  void add_other_roots(std::span<const ObjectId> route, PathBuilder& paths) {
    const Address object = graph_.index().address_of(route.front());
    std::set<std::string> told;
    if (const Root& first = *paths.paths().front().root; first.object == object) {
      // A class that is never unloaded needs no second reason.
      if (first.kind == RootKind::system_class) return;
      told.insert(describe(first));
    }
    for (const Root& root : graph_.roots()) {
      if (root.object == object && root.strength == Strength::strong &&
          paths.paths().size() < most_ && told.insert(describe(root)).second) {
        paths.add(root, route);
      }
    }
  }

  const HeapGraph& graph_;
  BreadthFirst search_;
  std::vector<ObjectId> route_;
  std::size_t first_watched_;
  std::uint64_t most_;
  FlatArray<std::uint8_t> marks_;
  std::vector<std::vector<ObjectId>> joins_;
};

std::uint64_t length_of(const Path& path) {
  std::uint64_t length = path.steps.size();
  for (const PathStep& step : path.steps) length += step.skipped;
  return length;
}

/// A damaged object is not in the graph, so each path is one to a referrer, and a step more.
Paths paths_to_damage(const HeapGraph& graph, Address object, std::uint64_t most) {
  std::vector<Referrer> referrers = find_referrers(graph, object, kMostPaths).referrers;
  std::erase_if(referrers, [](const Referrer& each) { return each.strength != Strength::strong; });
  std::vector<Address> holders;
  std::ranges::transform(referrers, std::back_inserter(holders), &Referrer::address);
  std::vector<Path> paths = paths_in_rounds(graph, holders, {any_root});
  Paths result{object};
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (paths[i].steps.empty()) continue;
    paths[i].steps.push_back({object, nullptr, referrers[i].via});
    result.paths.push_back(std::move(paths[i]));
  }
  std::ranges::stable_sort(result.paths, {}, length_of);
  result.paths.resize(std::min<std::uint64_t>(result.paths.size(), most));
  if (result.paths.empty()) result.solidity = Solidity::sweep;
  return result;
}

}  // namespace

std::vector<Path> lasting_paths(const HeapGraph& graph, std::span<const Address> objects) {
  return paths_in_rounds(graph, objects, {is_lasting_root, is_outside_heap});
}

Paths find_paths(const HeapGraph& graph, Address object, std::uint64_t most) {
  if (!graph.has_object(object)) object = graph.runtime().heap().copy_of(object);
  if (is_damaged(graph, object)) return paths_to_damage(graph, object, most);
  const ObjectId id = require_object(graph, object);
  Paths result{object};
  PathBuilder paths(graph);
  std::vector<ObjectId> route;
  {
    BreadthFirst search(graph, {&id, 1});
    search.start_at(any_root);
    search_until_reached(search, {id});
    if (search.has_reached(id)) {
      route = search.route_to(id);
      paths.add(search.root_of(route.front()), route);
    }
  }
  if (route.empty()) {
    result.solidity = graph.solidity(object);
  } else if (most > 1) {
    OtherRoutes(graph, std::move(route), std::min(most, kMostPaths)).add_to(paths);
  }
  result.paths = paths.finish();
  std::ranges::stable_sort(result.paths, {}, length_of);
  return result;
}

}  // namespace vmcore
