#include "analysis/graph/solidity.hpp"

#include <atomic>

#include "analysis/dominators/dominator_tree.hpp"
#include "analysis/graph/object_scan.hpp"
#include "model/tracer.hpp"

namespace vmcore {
namespace {

/// Marks what the tree holds, which takes one pass in address order where a trace would jump
/// about, and adds the weaker links of those objects to `pending`.
void mark_hard(const HeapGraph& graph, const DominatorTree& tree, FlatArray<Solidity>& solidities,
               std::vector<WeakLink>& pending) {
  std::vector<LinkScanner> scanners(scan_workers(graph), LinkScanner(graph.link_maps()));
  std::vector<std::vector<WeakLink>> parts(scanners.size());
  scan_objects(graph, "reading weak references", [&](const ObjectBatch& batch) {
    LinkScanner& scanner = scanners[batch.worker];
    for (std::size_t i = 0; i < batch.objects.size(); ++i) {
      const HeapObject& object = batch.objects[i];
      if (!tree.is_reached(node_of(batch.first + i))) continue;
      solidities[batch.first + i] = Solidity::hard;
      if (object.bytes == 0 || scanner.map_of(object.class_id).referent == 0) continue;
      scanner.scan(object, [&](const Link& link) {
        if (link.strength != Strength::strong)
          parts[batch.worker].push_back({link.target, link.strength});
      });
    }
  });
  for (const std::vector<WeakLink>& part : parts)
    pending.insert(pending.end(), part.begin(), part.end());
}

}  // namespace

std::string_view name_of(Solidity solidity) {
  return kSolidityNames.at(static_cast<std::size_t>(solidity));
}

FlatArray<Solidity> trace_solidities(const HeapGraph& graph, const DominatorTree* tree,
                                     Findings& findings) {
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
  if (tree != nullptr) mark_hard(graph, *tree, solidities, pending);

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
