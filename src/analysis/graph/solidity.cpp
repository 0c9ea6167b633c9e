#include "analysis/graph/solidity.hpp"

#include <atomic>

#include "analysis/graph/object_scan.hpp"
#include "model/tracer.hpp"

namespace vmcore {

std::string_view name_of(Solidity solidity) {
  return kSolidityNames.at(static_cast<std::size_t>(solidity));
}

FlatArray<Solidity> trace_solidities(const HeapGraph& graph, Findings& findings) {
  // In the order in which a collector gives up on objects.
  constexpr std::array<std::pair<Strength, Solidity>, 5> kLevels{
      {{Strength::strong, Solidity::hard},
       {Strength::soft, Solidity::soft},
       {Strength::weak, Solidity::weak},
       {Strength::finalizer, Solidity::finalizable},
       {Strength::phantom, Solidity::phantom}}};
  const ObjectIndex& index = graph.index();
  FlatArray<Solidity> solidities(index.size());
  std::vector<WeakLink> pending;
  for (const Root& root : graph.possible_roots()) {
    if (!root.in_heap) pending.push_back({root.object, root.strength});
  }

  ProgressBar bar(graph.options().progress, "following references", index.size());
  std::atomic<Address> dangling;
  Solidity level = Solidity::hard;
  const auto claim = [&](std::span<Address> targets) {
    constexpr ObjectId kProgressStep = 1U << 16;
    std::size_t claimed = 0;
    for (const Address target : targets) {
      const ObjectId id = index.find(target);
      if (id == kNoObject) [[unlikely]] {
        dangling = target;
        continue;
      }
      // Two threads may both claim an object, which only repeats a little work.
      const std::atomic_ref mark(solidities[id]);
      if (mark.load(std::memory_order_relaxed) != Solidity::free) continue;
      mark.store(level, std::memory_order_relaxed);
      targets[claimed++] = target;
      if (id % kProgressStep == 0) bar.advance(kProgressStep);
    }
    return claimed;
  };
  for (const auto& [strength, solidity] : kLevels) {
    level = solidity;
    std::vector<Address> seeds;
    for (const WeakLink& link : pending) {
      if (link.strength == strength) seeds.push_back(link.target);
    }
    const std::vector<WeakLink> weaker =
        trace_objects(graph.link_maps(), std::move(seeds), strength, claim, graph.options().jobs);
    pending.insert(pending.end(), weaker.begin(), weaker.end());
  }
  if (const Address example = dangling) note_dangling_references(findings, example);
  graph.options().log("traced the solidities");
  return solidities;
}

}  // namespace vmcore
