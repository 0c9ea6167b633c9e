#pragma once

#include <unordered_map>

#include "analysis/graph/object_id.hpp"
#include "vmcore/analysis/graph/paths.hpp"

namespace vmcore {

/// Turns routes into paths. References are named at the end, so that a huge array which many
/// routes go through is read once.
class PathBuilder {
 public:
  explicit PathBuilder(const HeapGraph& graph) : graph_(graph) {}

  /// The middle of a very long route is left out.
  void add(const Root& root, std::span<const ObjectId> route);
  void add_empty() { paths_.emplace_back(); }

  const std::vector<Path>& paths() const { return paths_; }
  std::vector<Path> finish();

 private:
  struct Place {
    std::size_t path;
    std::size_t step;
  };
  using PlacesByTarget = std::unordered_map<Address, std::vector<Place>>;

  const HeapGraph& graph_;
  std::vector<Path> paths_;
  std::unordered_map<Address, PlacesByTarget> unnamed_;  // by holder
};

}  // namespace vmcore
