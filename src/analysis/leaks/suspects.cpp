#include "analysis/leaks/suspects.hpp"

#include <algorithm>
#include <bitset>
#include <unordered_set>

#include "analysis/dominators/inherit_labels.hpp"
#include "analysis/graph/breadth_first.hpp"
#include "analysis/leaks/accumulation_points.hpp"
#include "analysis/leaks/suspect_words.hpp"
#include "analysis/leaks/thread_local_values.hpp"
#include "analysis/leaks/weak_suspects.hpp"
#include "analysis/leaks/whole_collections.hpp"
#include "analysis/tallies.hpp"

namespace vmcore {
namespace {

/// For each Node: the suspect that retains it, from 1, or one of these.
using Owner = Label;
constexpr Owner kNotYetKnown = 0;
constexpr Owner kNoOwner = 0xfe;
constexpr Owner kPassedOn = 0xff;
static_assert(3 * kSuspectParts < kNoOwner);

constexpr std::size_t kClassesShown = 5;

void keep_largest(std::vector<HistogramRow>& rows, std::size_t most) {
  rows.resize(std::min(most, rows.size()));
}

struct Group {
  std::uint64_t instances = 0;
  std::uint64_t bytes = 0;
  Node largest = kTop;
  Owner owner = kNoOwner;

  void add(const Group& more, const DominatorTree& tree) {
    if (more.instances != 0 && (instances == 0 || tree.is_larger(more.largest, largest)))
      largest = more.largest;
    instances += more.instances;
    bytes += more.bytes;
  }
};

class SuspectFinder {
 public:
  SuspectFinder(const HeapGraph& graph, Findings& findings)
      : graph_(graph),
        tree_(graph.dominator_tree()),
        findings_(findings),
        permanent_(graph.runtime().heap().permanent_range()),
        suspected_bytes_(suspected_bytes(graph)),
        owners_(tree_.size()),
        groups_(graph.runtime().classes().size()) {}

  std::vector<Suspect> find(const BatchVisitor& along) {
    const AccumulationPoints found = find_accumulation_points(graph_, findings_);
    add_thread_locals();
    for (const Node node : found.passed) {
      if (!is_in_thread_local(node)) pass_on(node);
    }
    for (const Node node : found.points) {
      if (is_in_thread_local(node) || owners_[node] == kPassedOn) continue;
      const HeapObject object = object_at(graph_, address_of(graph_, node));
      owners_[node] = is_built_in(node, object) ? kNoOwner : add(node);
    }
    find_groups();
    tally_contents(along);
    graph_.options().log("counted what the suspects hold");
    owners_ = {};
    add_paths();
    name_whole_collections(graph_, suspects_, findings_);
    std::uint64_t kept_bytes = suspected_bytes_;
    for (Suspect& weak : find_weak_suspects(graph_)) {
      kept_bytes += weak.retained_bytes;
      suspects_.push_back(std::move(weak));
    }
    std::erase_if(suspects_, [&](const Suspect& suspect) {
      return suspect.retained_bytes < kept_bytes / kSuspectParts || is_baseline(suspect);
    });
    for (Suspect& suspect : suspects_) {
      suspect.share = static_cast<double>(std::min(suspect.retained_bytes, kept_bytes)) /
                      static_cast<double>(kept_bytes);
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
  Owner add(Node node) {
    suspects_.push_back({retainer_at(graph_, node)});
    return static_cast<Owner>(suspects_.size());
  }

  /// What lies above their values, such as the threads, then only passes bytes on.
  void add_thread_locals() {
    for (const ThreadLocalValues& local :
         find_large_thread_locals(graph_, suspected_bytes_ / kSuspectParts)) {
      const Owner owner = add(local.values.front());
      suspects_.back().instances = local.values.size();
      suspects_.back().retained_bytes = local.bytes;
      suspects_.back().thread_local_key = local.key;
      for (const Node value : local.values) {
        owners_[value] = owner;
        thread_local_values_.insert(value);
      }
    }
    for (const Node value : thread_local_values_) {
      if (is_in_thread_local(tree_.dominator(value))) {
        owners_[value] = kNotYetKnown;
        continue;
      }
      for (Node above = tree_.dominator(value); above != kTop && owners_[above] == kNotYetKnown;
           above = tree_.dominator(above))
        pass_on(above);
    }
  }

  bool is_in_thread_local(Node node) const {
    // Nothing in a thread-local value passes bytes on.
    for (; node != kTop && owners_[node] != kPassedOn; node = tree_.dominator(node)) {
      if (thread_local_values_.contains(node)) return true;
    }
    return false;
  }

  /// In a nearly empty heap, the JDK's own tables are the largest things there are.
  bool is_baseline(const Suspect& suspect) const {
    constexpr std::uint64_t kMostBytes = 4U << 20;
    constexpr std::uint64_t kPartsOfLimit = 50;
    const Runtime& runtime = graph_.runtime();
    if (suspect.retained_bytes > kMostBytes) return false;
    std::uint64_t limit = 0;
    Findings().attempt("the flags", [&] { limit = runtime.gc().max_heap_bytes().value_or(0); });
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

  /// Whether it was built into the program, and holds less than its own size beside.
  bool is_built_in(Node node, const HeapObject& object) const {
    return permanent_.contains(object.address) && tree_.retained_bytes(node) < 2 * object.bytes;
  }

  /// Whether it is too small to be an accumulation point, and under none.
  bool is_loose(Node node) {
    const Node above = tree_.dominator(node);
    return above != kUnreached && is_passing_on(above) && owners_.peek(node) == kNotYetKnown;
  }

  /// The bits stay in cache, and spare most nodes a look at their dominator's owner.
  bool is_passing_on(Node node) {
    return may_pass_on_[node % may_pass_on_.size()] && owners_.peek(node) == kPassedOn;
  }

  void pass_on(Node node) {
    owners_[node] = kPassedOn;
    may_pass_on_.set(node % may_pass_on_.size());
  }

  template <class Visit>
  void for_each_loose(const Visit& visit) {
    const auto visit_batch = [&](const ObjectBatch& batch) {
      Node node = node_of(batch.first);
      for (const HeapObject& object : batch.objects) {
        if (is_loose(node) && !is_built_in(node, object))
          visit(batch.worker, node, object.class_id);
        ++node;
      }
    };
    scan_objects(graph_, "grouping objects", visit_batch, [&](ObjectId first, std::size_t count) {
      for (Node node = node_of(first); count != 0; ++node, --count) {
        if (is_loose(node)) return true;
      }
      return false;
    });
  }

  void find_groups() {
    std::vector<std::vector<Group>> parts(scan_workers(graph_), groups_);
    for_each_loose([&](unsigned worker, Node node, ClassId type) {
      parts[worker][type].add({1, tree_.retained_bytes(node), node}, tree_);
    });
    for (const std::vector<Group>& part : parts) {
      for (std::size_t type = 0; type < part.size(); ++type) groups_[type].add(part[type], tree_);
    }
    const std::size_t before = suspects_.size();
    for (Group& group : groups_) {
      if (group.instances < 2 || group.bytes * kSuspectParts < suspected_bytes_) continue;
      group.owner = add(group.largest);
      suspects_.back().instances = group.instances;
      suspects_.back().retained_bytes = group.bytes;
    }
    if (suspects_.size() == before) return;
    for_each_loose([&](unsigned /*worker*/, Node node, ClassId type) {
      owners_.poke(node, groups_[type].owner);
    });
  }

  /// What inherits kPassedOn is loose, or under such an object, and so has no owner.
  void tally_contents(const BatchVisitor& along) {
    inherit_labels(tree_.arrays().dominators, owners_, graph_.options().jobs);
    const ClassTable& classes = graph_.runtime().classes();
    const unsigned workers = scan_workers(graph_);
    std::vector<std::vector<Tallies>> tallies(suspects_.size(),
                                              std::vector(workers, Tallies(classes.size())));
    scan_objects(graph_, "counting what suspects hold", [&](const ObjectBatch& batch) {
      const Owner* owners = &owners_[node_of(batch.first)];
      for (const HeapObject& object : batch.objects) {
        const Owner owner = *owners++;
        if (owner == kNotYetKnown || owner >= kNoOwner) continue;
        Tally& tally = tallies[owner - 1][batch.worker][object.class_id];
        ++tally.instances;
        tally.bytes += object.bytes;
      }
      if (along) along(batch);
    });
    for (std::size_t i = 0; i < suspects_.size(); ++i) {
      suspects_[i].contents = histogram_of(classes, tallies[i]).rows;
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
  AddressRange permanent_;
  std::uint64_t suspected_bytes_;
  FlatArray<Owner> owners_;
  std::bitset<1U << 16> may_pass_on_;
  std::vector<Group> groups_;
  std::unordered_set<Node> thread_local_values_;
  std::vector<Suspect> suspects_;
};

}  // namespace

std::vector<Suspect> find_suspects(const HeapGraph& graph, Findings& findings) {
  return find_suspects(graph, findings, {});
}

std::vector<Suspect> find_suspects(const HeapGraph& graph, Findings& findings,
                                   const BatchVisitor& along) {
  std::vector<Suspect> suspects = SuspectFinder(graph, findings).find(along);
  graph.options().log("found {} suspects", suspects.size());
  return suspects;
}

}  // namespace vmcore
