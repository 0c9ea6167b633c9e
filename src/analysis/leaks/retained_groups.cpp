#include "vmcore/analysis/graph/retained_groups.hpp"

#include <algorithm>
#include <unordered_map>

#include "analysis/graph/dominator_tree.hpp"

namespace vmcore {
namespace {

struct FlatGroup {
  std::uint32_t parent = 0;
  unsigned depth = 0;
  ClassId class_id = 0;
  Order largest = kTop;
  std::uint64_t objects = 0;
  std::uint64_t retained_bytes = 0;
  std::uint32_t last_child = 0;  ///< neighbours mostly share a group, which saves the look-up
};

/// Group 0 is the top, and a parent comes before its children.
std::vector<FlatGroup> flat_groups(const HeapGraph& graph, std::uint64_t smallest) {
  // Past this, only an object that is large by itself starts a group.
  constexpr std::size_t kMostGroups = 1U << 20;
  constexpr std::uint32_t kUnlisted = UINT32_MAX;
  const DominatorTree& tree = graph.dominator_tree();
  const JavaClass* mirrors = graph.runtime().classes().boot_class("java.lang.Class");
  std::vector<FlatGroup> groups{{.retained_bytes = tree.reachable_bytes()}};
  std::unordered_map<std::uint64_t, std::uint32_t> by_parent_and_class;
  FlatArray<std::uint32_t> group_of(std::size_t{tree.last()} + 1);
  group_of[kTop] = 0;
  for (std::uint64_t order = 1; order <= tree.last(); ++order) {
    const DominatorTree::Node& node = tree[order];
    const std::uint32_t above = group_of[tree.dominator(order)];
    std::uint32_t& own = group_of[order] = kUnlisted;
    if (above == kUnlisted) continue;
    const bool is_mirror = mirrors != nullptr && node.class_id == mirrors->id;
    if (above != 0 && !is_mirror && groups[above].class_id == node.class_id) {
      ++groups[own = above].objects;
      continue;
    }
    if (groups[above].depth == kRetainedGroupDepth) continue;
    const std::uint64_t key = std::uint64_t{above} << 32 | node.class_id;
    if (const std::uint32_t last = groups[above].last_child;
        last != 0 && !is_mirror && groups[last].class_id == node.class_id) {
      own = last;
    } else if (const auto known = by_parent_and_class.find(key);
               known != by_parent_and_class.end()) {
      own = known->second;
    } else if (node.retained_bytes >= smallest || groups.size() < kMostGroups) {
      own = groups.size();
      groups.push_back({above, groups[above].depth + 1, node.class_id, static_cast<Order>(order)});
      if (!is_mirror) by_parent_and_class.emplace(key, own);
    } else {
      continue;
    }
    groups[above].last_child = own;
    FlatGroup& group = groups[own];
    ++group.objects;
    group.retained_bytes += node.retained_bytes;
    if (node.retained_bytes > tree[group.largest].retained_bytes) group.largest = order;
  }
  return groups;
}

}  // namespace

RetainedGroup retained_groups(const HeapGraph& graph) {
  const std::uint64_t smallest = graph.dominator_tree().reachable_bytes() / 1000 + 1;
  const std::vector<FlatGroup> flat = flat_groups(graph, smallest);
  std::unordered_map<std::uint32_t, std::vector<RetainedGroup>> children;
  const auto children_of = [&](std::uint32_t index) {
    std::vector<RetainedGroup> groups = std::move(children[index]);
    std::ranges::sort(groups, std::greater(), [](const RetainedGroup& each) {
      return std::pair(each.retained_bytes, each.largest);
    });
    return groups;
  };
  for (std::size_t index = flat.size() - 1; index != 0; --index) {
    const FlatGroup& group = flat[index];
    if (group.retained_bytes < smallest) continue;
    const Retainer largest = retainer_at(graph, group.largest);
    RetainedGroup listed{largest.java_class, largest.mirrored,     largest.address,
                         group.objects,      group.retained_bytes, children_of(index)};
    children[group.parent].push_back(std::move(listed));
  }
  return {.retained_bytes = flat.front().retained_bytes, .groups = children_of(0)};
}

}  // namespace vmcore
