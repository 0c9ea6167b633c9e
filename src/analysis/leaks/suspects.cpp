#include <algorithm>
#include <unordered_set>

#include "analysis/graph/breadth_first.hpp"
#include "analysis/leaks/accumulation_points.hpp"
#include "analysis/leaks/suspect_words.hpp"
#include "analysis/leaks/thread_local_values.hpp"
#include "analysis/leaks/weak_suspects.hpp"
#include "analysis/leaks/whole_collections.hpp"
#include "analysis/tallies.hpp"

namespace vmcore {
namespace {

/// For each Order: the suspect that retains it, from 1, or one of these.
using Owner = std::uint8_t;
constexpr Owner kNoOwner = 0;
constexpr Owner kPassedOn = 0xff;
static_assert(3 * kSuspectParts < kPassedOn);

constexpr std::size_t kClassesShown = 5;

void keep_largest(std::vector<HistogramRow>& rows, std::size_t most) {
  rows.resize(std::min(most, rows.size()));
}

struct Group {
  std::uint64_t instances = 0;
  std::uint64_t bytes = 0;
  Order largest = kTop;
  Owner owner = kNoOwner;
};

class SuspectFinder {
 public:
  SuspectFinder(const HeapGraph& graph, Findings& findings)
      : graph_(graph),
        tree_(graph.dominator_tree()),
        findings_(findings),
        owners_(std::size_t{tree_.last()} + 1),
        groups_(graph.runtime().classes().size()) {}

  std::vector<Suspect> find() {
    const AccumulationPoints found = find_accumulation_points(graph_, findings_);
    add_thread_locals();
    for (const Order order : found.passed) {
      if (!is_in_thread_local(order)) owners_[order] = kPassedOn;
    }
    for (const Order order : found.points) {
      if (!is_in_thread_local(order) && owners_[order] != kPassedOn) owners_[order] = add(order);
    }
    find_groups();
    tally_contents();
    owners_ = {};
    add_paths();
    name_whole_collections(graph_, suspects_, findings_);
    std::uint64_t kept_bytes = tree_.reachable_bytes();
    for (Suspect& weak : find_weak_suspects(graph_)) {
      kept_bytes += weak.retained_bytes;
      suspects_.push_back(std::move(weak));
    }
    std::erase_if(suspects_, [&](const Suspect& suspect) {
      return suspect.retained_bytes < kept_bytes / kSuspectParts || is_baseline(suspect);
    });
    for (Suspect& suspect : suspects_) {
      suspect.share = static_cast<double>(suspect.retained_bytes) / static_cast<double>(kept_bytes);
      suspect.description = describe_suspect(graph_.runtime(), suspect, findings_);
      keep_largest(suspect.contents, kClassesShown);
    }
    std::ranges::sort(suspects_, [](const Suspect& left, const Suspect& right) {
      return std::pair(right.retained_bytes, left.address) <
             std::pair(left.retained_bytes, right.address);
    });
    return std::move(suspects_);
  }

 private:
  Owner add(Order order) {
    suspects_.push_back({retainer_at(graph_, order)});
    return static_cast<Owner>(suspects_.size());
  }

  /// What lies above their values, such as the threads, then only passes bytes on.
  void add_thread_locals() {
    for (const ThreadLocalValues& local :
         find_large_thread_locals(graph_, tree_.reachable_bytes() / kSuspectParts)) {
      const Owner owner = add(local.values.front());
      suspects_.back().instances = local.values.size();
      suspects_.back().retained_bytes = local.bytes;
      suspects_.back().thread_local_key = local.key;
      for (const Order value : local.values) {
        owners_[value] = owner;
        thread_local_values_.insert(value);
        for (Order above = tree_.dominator(value); above != kTop && owners_[above] == kNoOwner;
             above = tree_.dominator(above))
          owners_[above] = kPassedOn;
      }
    }
  }

  bool is_in_thread_local(Order order) const {
    for (; order != kTop; order = tree_.dominator(order)) {
      if (thread_local_values_.contains(order)) return true;
    }
    return false;
  }

  /// In a nearly empty heap, the JDK's own tables are the largest things there are.
  bool is_baseline(const Suspect& suspect) const {
    constexpr std::uint64_t kMostBytes = 4U << 20;
    constexpr std::uint64_t kPartsOfLimit = 50;
    const Runtime& runtime = graph_.runtime();
    if (suspect.retained_bytes > kMostBytes || !runtime.has(Part::flags)) return false;
    std::uint64_t limit = 0;
    Findings().attempt("the flags",
                       [&] { limit = runtime.flag_reader().max_heap_bytes().value_or(0); });
    const auto is_of_program = [](const JavaClass* type) {
      return type != nullptr && type->loader;
    };
    const Path& path = suspect.path;
    return suspect.retained_bytes < limit / kPartsOfLimit && !suspect.thread_local_key &&
           (path.root == nullptr || path.root->method.empty()) &&
           std::ranges::none_of(suspect.contents, is_of_program, &HistogramRow::java_class) &&
           std::ranges::none_of(
               path.steps,
               [&](const PathStep& step) {
                 return is_of_program(step.java_class) || is_of_program(step.mirrored);
               });
  }

  /// Whether it is too small to be an accumulation point, and under none.
  bool is_loose(Order order) const {
    return owners_[tree_.dominator(order)] == kPassedOn && owners_[order] == kNoOwner;
  }

  void find_groups() {
    for (Order order = 1; order <= tree_.last(); ++order) {
      if (!is_loose(order)) continue;
      Group& group = groups_[tree_[order].class_id];
      group.bytes += tree_[order].retained_bytes;
      if (++group.instances == 1 ||
          tree_[order].retained_bytes > tree_[group.largest].retained_bytes)
        group.largest = order;
    }
    for (Group& group : groups_) {
      if (group.instances < 2 || group.bytes * kSuspectParts < tree_.reachable_bytes()) continue;
      group.owner = add(group.largest);
      suspects_.back().instances = group.instances;
      suspects_.back().retained_bytes = group.bytes;
    }
  }

  /// An object's own size is what it retains, less what its children do.
  void tally_contents() {
    const ClassTable& classes = graph_.runtime().classes();
    std::vector<Tallies> tallies(suspects_.size(), Tallies(classes.size()));
    for (Order order = 1; order <= tree_.last(); ++order) {
      const DominatorTree::Node& node = tree_[order];
      const Order above = tree_.dominator(order);
      Owner& owner = owners_[order];
      if (owners_[above] != kPassedOn) {
        owner = owners_[above];
        if (owner != kNoOwner)
          tallies[owner - 1][tree_[above].class_id].bytes -= node.retained_bytes;
      } else if (owner == kNoOwner) {
        owner = groups_[node.class_id].owner;
      }
      if (owner == kNoOwner || owner == kPassedOn) continue;
      Tally& tally = tallies[owner - 1][node.class_id];
      ++tally.instances;
      tally.bytes += node.retained_bytes;
    }
    for (std::size_t i = 0; i < suspects_.size(); ++i) {
      suspects_[i].contents = histogram_of(classes, {&tallies[i], 1}).rows;
      // Enough to add up the parts of one collection.
      keep_largest(suspects_[i].contents, 20 * kClassesShown);
    }
  }

  void add_paths() {
    std::vector<Address> objects;
    objects.reserve(suspects_.size());
    for (const Suspect& suspect : suspects_) objects.push_back(suspect.address);
    std::vector<Path> paths = lasting_paths(graph_, objects);
    for (std::size_t i = 0; i < paths.size(); ++i) suspects_[i].path = std::move(paths[i]);
  }

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  Findings& findings_;
  FlatArray<Owner> owners_;
  std::vector<Group> groups_;
  std::unordered_set<Order> thread_local_values_;
  std::vector<Suspect> suspects_;
};

}  // namespace

std::vector<Suspect> find_suspects(const HeapGraph& graph, Findings& findings) {
  std::vector<Suspect> suspects = SuspectFinder(graph, findings).find();
  graph.options().log("found {} suspects", suspects.size());
  return suspects;
}

}  // namespace vmcore
