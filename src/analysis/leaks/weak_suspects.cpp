#include "analysis/leaks/weak_suspects.hpp"

#include <algorithm>
#include <map>

#include "analysis/dominators/dominator_tree.hpp"
#include "analysis/graph/object_scan.hpp"
#include "model/link_scanner.hpp"

namespace vmcore {
namespace {

struct Referents {
  std::uint64_t count = 0;
  Address first;

  void add(const Referents& more) {
    first = count == 0 ? more.first : std::min(first, more.first);
    count += more.count;
  }
};

/// The commonest class among the referents that nothing stronger keeps.
std::optional<Suspect> commonest_referent(const HeapGraph& graph, Strength strength,
                                          Solidity solidity) {
  using ByClass = std::map<ClassId, Referents>;
  std::vector<LinkScanner> scanners(scan_workers(graph), LinkScanner(graph.link_maps()));
  std::vector<ByClass> parts(scanners.size());
  scan_objects(graph, "reading weak references", [&](const ObjectBatch& batch) {
    LinkScanner& scanner = scanners[batch.worker];
    for (const HeapObject& holder : batch.objects) {
      if (holder.bytes == 0 || scanner.map_of(holder.class_id).referent_strength != strength)
        continue;
      scanner.scan(holder, [&](const Link& link) {
        if (link.strength == strength && graph.has_object(link.target) &&
            graph.solidity(link.target) == solidity) {
          parts[batch.worker][object_at(graph, link.target).class_id].add({1, link.target});
        }
      });
    }
  });
  ByClass all;
  for (const ByClass& part : parts) {
    for (const auto& [id, referents] : part) all[id].add(referents);
  }
  const auto most =
      std::ranges::max_element(all, {}, [](const auto& each) { return each.second.count; });
  if (most == all.end()) return std::nullopt;
  const Address example = most->second.first;
  return Suspect{
      {example, &graph.runtime().classes()[most->first], object_at(graph, example).bytes},
      most->second.count};
}

}  // namespace

std::vector<Suspect> find_weak_suspects(const HeapGraph& graph) {
  constexpr std::array<std::pair<Strength, Solidity>, 2> kKeepers{
      {{Strength::finalizer, Solidity::finalizable}, {Strength::soft, Solidity::soft}}};
  const std::uint64_t reachable = graph.dominator_tree().reachable_bytes();
  const std::uint64_t least_bytes = reachable / 4 + 1;
  std::vector<Suspect> suspects;
  // Most heaps have too little else in them to be worth a trace.
  if (graph.coverage().used_bytes < reachable + least_bytes) return suspects;
  for (const auto& [strength, solidity] : kKeepers) {
    Histogram kept = histogram(graph, {&solidity, 1});
    if (kept.total.bytes < least_bytes) continue;
    std::optional<Suspect> suspect = commonest_referent(graph, strength, solidity);
    if (!suspect) continue;
    suspect->retained_bytes = kept.total.bytes;
    suspect->contents = std::move(kept.rows);
    suspect->solidity = solidity;
    suspects.push_back(std::move(*suspect));
  }
  return suspects;
}

}  // namespace vmcore
