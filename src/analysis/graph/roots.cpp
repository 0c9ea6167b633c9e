#include "vmcore/analysis/graph/roots.hpp"

#include <algorithm>

#include "analysis/graph/link_names.hpp"
#include "vmcore/analysis/top.hpp"

namespace vmcore {

RootList list_roots(const HeapGraph& graph, const RootChoice& choice, std::uint64_t most) {
  RootList list;
  std::vector<const Root*> chosen;
  for (const Root& root : graph.roots()) {
    if (root.strength != Strength::strong && !choice.with_weak) continue;
    if (!choice.kinds.empty() && std::ranges::find(choice.kinds, root.kind) == choice.kinds.end())
      continue;
    chosen.push_back(&root);
    ++list.counts[root.kind];
  }
  list.total = chosen.size();
  std::ranges::stable_sort(chosen, {}, [](const Root* root) {
    return std::pair(root->kind == RootKind::system_class, root->kind);
  });
  for (const Root* root : first_of(chosen, most))
    list.roots.push_back({root, step_at(graph, root->object, describe(*root))});
  return list;
}

}  // namespace vmcore
