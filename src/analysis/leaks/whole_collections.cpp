#include "analysis/leaks/whole_collections.hpp"

#include <algorithm>

#include "analysis/leaks/accumulation_points.hpp"

namespace vmcore {
namespace {

bool may_be_internal(const JavaClass& type) {
  if (type.is_array)
    return type.name == "[Ljava.lang.Object;" || type.name.starts_with("[Ljava.util.");
  return type.name.starts_with("java.util.") && type.name.find('$') != std::string::npos;
}

class Widening {
 public:
  Widening(const HeapGraph& graph, Findings& findings) : graph_(graph), findings_(findings) {}

  void widen(Suspect& suspect) const {
    std::vector<PathStep>& steps = suspect.path.steps;
    if (suspect.thread_local_key) {
      if (suspect.instances == 1)
        suspect.entries = entries_of(graph_.runtime(), suspect.address, findings_);
      return;
    }
    if (steps.empty()) return;
    std::size_t at = steps.size() - 1;
    if (suspect.instances == 1)
      suspect.entries = entries_of(graph_.runtime(), suspect.address, findings_);
    if (!size_at(steps[at])) {
      // Only a table hangs from a collection as an array; an array further down is a value.
      const auto is_part = [&](std::size_t i) {
        return may_be_internal(*steps[i].java_class) && !size_at(steps[i]) &&
               (!steps[i].java_class->is_array || size_at(steps[i - 1]));
      };
      while (at > 0 && is_part(at)) --at;
      const std::optional<std::uint64_t> size = size_at(steps[at]);
      if (!size || (suspect.instances > 1 && !may_be_nodes_of(suspect, steps[at].address, *size)))
        return;
      move_to(suspect, at, *size);
    }
    while (suspect.instances == 1 && at > 0 && size_at(steps[at - 1]) == suspect.entries)
      move_to(suspect, --at, suspect.entries.value_or(0));
  }

  /// What a suspect counts beyond what its object retains.
  std::uint64_t extra_bytes(const Suspect& suspect) const {
    return suspect.retained_bytes - graph_.retained_bytes(suspect.address);
  }

 private:
  std::optional<std::uint64_t> size_at(const PathStep& step) const {
    return collection_entries(graph_.runtime(), *step.java_class, step.address, findings_);
  }

  bool dominates(Address holder, Address object) const {
    const DominatorTree& tree = graph_.dominator_tree();
    const Node above = reached_node_at(graph_, holder);
    Node node = reached_node_at(graph_, object);
    while (tree.retained_bytes(node) < tree.retained_bytes(above)) node = tree.dominator(node);
    return node == above;
  }

  /// A few strays of the class are allowed for, but not the nodes of a second large collection.
  bool may_be_nodes_of(const Suspect& group, Address collection, std::uint64_t size) const {
    return group.instances <= size + size / 20 && !dominates(collection, group.address);
  }

  /// A frame at work on a collection holds its table or a node too. Then the collection does not
  /// dominate those, but will again as soon as the frame returns.
  void move_to(Suspect& suspect, std::size_t step, std::uint64_t size) const {
    const Address collection = suspect.path.steps[step].address;
    const std::uint64_t extra =
        dominates(collection, suspect.address) ? extra_bytes(suspect) : suspect.retained_bytes;
    static_cast<Retainer&>(suspect) = retainer_at(graph_, reached_node_at(graph_, collection));
    suspect.retained_bytes += extra;
    suspect.instances = 1;
    suspect.entries = size;
    suspect.path.steps.resize(step + 1);
  }

  const HeapGraph& graph_;
  Findings& findings_;
};

void add_contents(std::vector<HistogramRow>& rows, const std::vector<HistogramRow>& more) {
  for (const HistogramRow& row : more) {
    auto same = std::ranges::find(rows, row.java_class, &HistogramRow::java_class);
    if (same == rows.end()) same = rows.insert(same, {{}, row.java_class});
    same->instances += row.instances;
    same->bytes += row.bytes;
  }
  std::ranges::stable_sort(rows, std::greater(), &HistogramRow::bytes);
}

}  // namespace

void name_whole_collections(const HeapGraph& graph, std::vector<Suspect>& suspects,
                            Findings& findings) {
  const Widening widening(graph, findings);
  std::vector<Suspect> whole;
  for (Suspect& suspect : suspects) {
    widening.widen(suspect);
    const auto same = std::ranges::find(whole, suspect.address, &Suspect::address);
    if (same == whole.end()) {
      whole.push_back(std::move(suspect));
    } else {
      same->retained_bytes += widening.extra_bytes(suspect);
      add_contents(same->contents, suspect.contents);
    }
  }
  suspects = std::move(whole);
}

}  // namespace vmcore
