#include "vmcore/analysis/graph/retained_groups.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "analysis/dominators/dominator_tree.hpp"
#include "analysis/graph/object_scan.hpp"
#include "base/flat_queue.hpp"

namespace vmcore {
namespace {

struct GroupTally {
  std::uint64_t objects = 0;
  std::uint64_t retained_bytes = 0;
  std::uint64_t largest_bytes = 0;
  Node largest = kTop;

  void add(const GroupTally& more) {
    objects += more.objects;
    retained_bytes += more.retained_bytes;
    if (std::pair(more.largest_bytes, largest) > std::pair(largest_bytes, more.largest)) {
      largest_bytes = more.largest_bytes;
      largest = more.largest;
    }
  }
};

struct FlatGroup {
  std::uint32_t parent = 0;
  unsigned depth = 0;
  ClassId class_id = 0;
  GroupTally tally;
};

/// One thread's copy of the groups that it has met, by a key. It needs no lock.
class KnownGroups {
 public:
  std::optional<std::uint32_t> find(std::uint64_t key) {
    const Entry& entry = place_of(key);
    return entry.key == key ? std::optional(entry.group) : std::nullopt;
  }

  void add(std::uint64_t key, std::uint32_t group) {
    if (2 * ++count_ > entries_.size()) {
      for (const Entry& old : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
        if (old.key != UINT64_MAX) place_of(old.key) = old;
      }
    }
    place_of(key) = {key, group};
  }

 private:
  struct Entry {
    std::uint64_t key = UINT64_MAX;
    std::uint32_t group = 0;
  };

  Entry& place_of(std::uint64_t key) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    for (std::size_t at = key * kGoldenRatio >> 36;; ++at) {
      Entry& entry = entries_[at & (entries_.size() - 1)];
      if (entry.key == key || entry.key == UINT64_MAX) return entry;
    }
  }

  std::vector<Entry> entries_ = std::vector<Entry>(256);
  std::size_t count_ = 0;
};

/// Group 0 is the top, and a parent comes before its children.
class Grouping {
 public:
  Grouping(const HeapGraph& graph, std::uint64_t smallest)
      : tree_(graph.dominator_tree()), smallest_(smallest), groups_(1), group_of_(tree_.size()) {
    if (const JavaClass* mirrors = graph.runtime().classes().boot_class("java.lang.Class"))
      mirror_class_ = mirrors->id;
    scan_objects(graph, "grouping objects", [&](const ObjectBatch& batch) {
      Node node = node_of(batch.first);
      for (const HeapObject& object : batch.objects)
        group_of_[node++] = kOnlyClass | object.class_id;
    });
  }

  /// Empty if there are too many groups for several threads, whose timing would then choose.
  std::vector<FlatGroup> run(unsigned jobs) && {
    constexpr std::size_t kRange = 1U << 16;
    std::vector<Worker> workers(jobs);
    parallel_for((tree_.size() + kRange - 1) / kRange, jobs, [&](std::size_t range, unsigned own) {
      add_range(range * kRange, std::min(tree_.size(), (range + 1) * kRange), workers[own]);
    });
    if (jobs > 1 && groups_.size() >= kMostGroups) return {};
    for (const Worker& worker : workers) {
      for (std::size_t group = 0; group < worker.tallies.size(); ++group)
        groups_[group].tally.add(worker.tallies[group]);
    }
    return std::move(groups_);
  }

 private:
  static constexpr std::uint32_t kOnlyClass = 1U << 31;
  static constexpr std::uint32_t kUnlisted = kOnlyClass - 1;
  /// Past this, only an object that is large by itself starts a group.
  static constexpr std::size_t kMostGroups = 1U << 20;

  struct Unplaced {
    Node node;
    ClassId type;
  };
  struct alignas(64) Worker {
    KnownGroups known;
    std::vector<GroupTally> tallies;
    FlatQueue<Unplaced> way_up;
  };

  void add_range(Node first, Node end, Worker& worker) {
    constexpr Node kAhead = 32;
    for (Node node = first; node < end; ++node) {
      if (end - node > kAhead && tree_.is_reached(node + kAhead))
        load_early(&group_of_[tree_.dominator(node + kAhead)]);
      if (!tree_.is_reached(node)) continue;
      const std::uint32_t above = group_of(tree_.dominator(node), worker);
      std::uint32_t own = group_of_.peek(node);
      if ((own & kOnlyClass) != 0)
        group_of_.poke(node, own = place(node, own & ~kOnlyClass, above, worker));
      if (own == kUnlisted) continue;
      if (own >= worker.tallies.size()) worker.tallies.resize(own + 1);
      if (own == above) {
        ++worker.tallies[own].objects;
      } else {
        const std::uint64_t bytes = tree_.retained_bytes(node);
        worker.tallies[own].add({1, bytes, bytes, node});
      }
    }
  }

  /// Threads that place the same node give it the same group.
  std::uint32_t group_of(Node node, Worker& worker) {
    std::uint32_t group = group_of_.peek(node);
    for (; (group & kOnlyClass) != 0; group = group_of_.peek(node = tree_.dominator(node)))
      worker.way_up.push({node, group & ~kOnlyClass});
    while (!worker.way_up.empty()) {
      const auto [below, type] = worker.way_up.pop_newest();
      group_of_.poke(below, group = place(below, type, group, worker));
    }
    return group;
  }

  std::uint32_t place(Node node, ClassId type, std::uint32_t above, Worker& worker) {
    if (above == kUnlisted) return kUnlisted;
    const std::uint64_t key = type == mirror_class_ ? std::uint64_t{kOnlyClass} << 32 | node
                                                    : std::uint64_t{above} << 32 | type;
    if (const std::optional<std::uint32_t> group = worker.known.find(key)) return *group;
    const std::scoped_lock lock(mutex_);
    const FlatGroup& parent = groups_[above];
    std::uint32_t own = kUnlisted;
    if (above != 0 && type != mirror_class_ && parent.class_id == type) {
      own = above;
    } else if (const auto known = by_key_.find(key); known != by_key_.end()) {
      own = known->second;
    } else if (parent.depth < kRetainedGroupDepth) {
      if (groups_.size() >= kMostGroups && tree_.retained_bytes(node) < smallest_) return kUnlisted;
      own = by_key_[key] = groups_.size();
      groups_.push_back({above, parent.depth + 1, type});
    }
    worker.known.add(key, own);
    return own;
  }

  const DominatorTree& tree_;
  std::optional<ClassId> mirror_class_;  // each mirror is a group of its own
  std::uint64_t smallest_;
  std::mutex mutex_;
  std::vector<FlatGroup> groups_;
  std::unordered_map<std::uint64_t, std::uint32_t> by_key_;
  FlatArray<std::uint32_t> group_of_;  // until a node has its group, its class
};

}  // namespace

RetainedGroup retained_groups(const HeapGraph& graph) {
  const std::uint64_t smallest = graph.dominator_tree().reachable_bytes() / 1000 + 1;
  std::vector<FlatGroup> flat = Grouping(graph, smallest).run(scan_workers(graph));
  if (flat.empty()) flat = Grouping(graph, smallest).run(1);
  graph.options().log("sorted what is retained into {} groups", flat.size());
  std::unordered_map<std::uint32_t, std::vector<RetainedGroup>> children;
  const auto children_of = [&](std::uint32_t index) {
    std::vector<RetainedGroup> groups = std::move(children[index]);
    std::ranges::sort(groups, std::greater(), [](const RetainedGroup& each) {
      return std::pair(each.retained_bytes, each.largest);
    });
    return groups;
  };
  for (std::size_t index = flat.size() - 1; index != 0; --index) {
    const GroupTally& group = flat[index].tally;
    if (group.retained_bytes < smallest) continue;
    const Retainer largest = retainer_at(graph, group.largest);
    RetainedGroup listed{largest.java_class, largest.mirrored,     largest.address,
                         group.objects,      group.retained_bytes, children_of(index)};
    children[flat[index].parent].push_back(std::move(listed));
  }
  return {.retained_bytes = graph.dominator_tree().reachable_bytes(), .groups = children_of(0)};
}

}  // namespace vmcore
