#include <algorithm>

#include "analysis/graph/breadth_first.hpp"
#include "analysis/graph/piles.hpp"
#include "analysis/graph/suspect_words.hpp"
#include "analysis/tallies.hpp"

namespace vmcore {
namespace {

/// For each Order: the suspect that retains it, from 1, or one of these.
using Owner = std::uint8_t;
constexpr Owner kNoOwner = 0;
constexpr Owner kPassedOn = 0xff;
static_assert(2 * kSuspectParts < kPassedOn);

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
    const Piles found = find_piles(graph_, findings_);
    for (const Order order : found.passed) owners_[order] = kPassedOn;
    for (const Order order : found.piles) owners_[order] = add(order);
    find_groups();
    tally_contents();
    owners_ = {};
    add_paths();
    for (Suspect& suspect : suspects_) {
      if (suspect.instances == 1) name_by_collection(suspect);
      suspect.share = static_cast<double>(suspect.retained_bytes) /
                      static_cast<double>(tree_.reachable_bytes());
      suspect.description = describe_suspect(graph_.runtime(), suspect, findings_);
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

  /// Whether it is too small to be a pile, and under none.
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
    constexpr std::size_t kClassesShown = 5;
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
      suspects_[i].contents.resize(std::min(kClassesShown, suspects_[i].contents.size()));
    }
  }

  void add_paths() {
    std::vector<Address> objects;
    for (const Suspect& suspect : suspects_) objects.push_back(suspect.address);
    std::vector<Path> paths = lasting_paths(graph_, objects);
    for (std::size_t i = 0; i < paths.size(); ++i) suspects_[i].path = std::move(paths[i]);
  }

  /// A developer knows the HashMap, not its table, and the HashSet, not the map inside.
  void name_by_collection(Suspect& suspect) {
    const Runtime& runtime = graph_.runtime();
    suspect.entries = entries_of(runtime, suspect.address, findings_);
    std::vector<PathStep>& steps = suspect.path.steps;
    while (steps.size() > 1 && steps.back().skipped == 0) {
      const PathStep& holder = steps[steps.size() - 2];
      const JavaClass& inner = *suspect.java_class;
      if (holder.java_class->is_array) return;
      const std::optional<std::uint64_t> entries = entries_of(runtime, holder.address, findings_);
      const bool is_collection = suspect.entries && !inner.is_array;
      const bool is_part = is_collection    ? entries == suspect.entries
                           : inner.is_array ? inner.element_kind == JavaKind::reference
                                            : inner.name.starts_with("java.util.");
      if (!entries || !is_part) return;
      widen(suspect, holder.address);
      suspect.entries = entries;
      steps.pop_back();
    }
  }

  /// A frame at work on a collection often holds its table too. Then the collection does not
  /// dominate it, but will again as soon as the frame returns.
  void widen(Suspect& suspect, Address collection) {
    Retainer wider = retainer_at(graph_, tree_.order_of(graph_.index().find(collection)));
    if (graph_.dominator(suspect.address) != collection) {
      wider.retained_bytes += suspect.retained_bytes;
    } else {
      wider.retained_bytes += suspect.retained_bytes - graph_.retained_bytes(suspect.address);
    }
    static_cast<Retainer&>(suspect) = wider;
  }

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  Findings& findings_;
  FlatArray<Owner> owners_;
  std::vector<Group> groups_;
  std::vector<Suspect> suspects_;
};

}  // namespace

std::vector<Suspect> find_suspects(const HeapGraph& graph, Findings& findings) {
  std::vector<Suspect> suspects = SuspectFinder(graph, findings).find();
  graph.options().log("found {} suspects", suspects.size());
  return suspects;
}

}  // namespace vmcore
