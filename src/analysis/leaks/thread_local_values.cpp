#include "analysis/leaks/thread_local_values.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "model/thread_objects.hpp"
#include "vmcore/model/source_name.hpp"

namespace vmcore {

std::vector<ThreadLocalValues> find_large_thread_locals(const HeapGraph& graph,
                                                        std::uint64_t least_bytes) {
  const DominatorTree& tree = graph.dominator_tree();
  std::unordered_set<Address> threads;
  std::unordered_set<Node> counted_values;
  std::map<Address, ThreadLocalValues> by_key;
  Findings reported_by_the_graph;
  for (const Root& root : graph.roots()) {
    if (!root.thread || !threads.insert(root.thread).second) continue;
    reported_by_the_graph.attempt("a thread's locals", [&] {
      for (const ThreadLocalEntry& entry : thread_locals_of(Object(graph.runtime(), root.thread))) {
        const Node value = reached_node_at(graph, entry.value);
        if (!entry.key || value == kTop || tree.dominator(value) == kTop ||
            tree.dominator(value) != reached_node_at(graph, entry.entry) ||
            !counted_values.insert(value).second)
          continue;
        ThreadLocalValues& group = by_key[entry.key];
        group.key = entry.key;
        group.values.push_back(value);
        group.bytes += tree.retained_bytes(value);
      }
    });
  }
  std::vector<ThreadLocalValues> large;
  for (auto& [key, group] : by_key) {
    if (group.bytes < std::max<std::uint64_t>(least_bytes, 1)) continue;
    std::ranges::stable_sort(group.values, std::greater(),
                             [&](Node value) { return tree.retained_bytes(value); });
    large.push_back(std::move(group));
  }
  // One's values may hold another's threads, so their number has no other bound.
  constexpr std::size_t kMost = 20;
  std::ranges::stable_sort(large, std::greater(), &ThreadLocalValues::bytes);
  large.resize(std::min(large.size(), kMost));
  return large;
}

std::string name_thread_local(const Runtime& runtime, Address key) {
  std::string name;
  for (const JavaClass& each : runtime.classes()) {
    if (each.is_array || !each.statics_base) continue;
    Findings costs_only_the_name;
    costs_only_the_name.attempt("a class's statics", [&] {
      for (const JavaField& field : runtime.class_reader().declared_fields(each)) {
        if (field.is_static && field.kind == JavaKind::reference &&
            static_value(runtime, each, field).address() == key)
          name = fmt::format("{}.{}", simple_source_name(each.name), field.name);
      }
    });
    if (!name.empty()) return name;
  }
  return fmt::format("variable {}", key);
}

}  // namespace vmcore
