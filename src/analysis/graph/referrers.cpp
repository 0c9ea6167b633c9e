#include "analysis/graph/link_names.hpp"
#include "analysis/graph/object_scan.hpp"
#include "vmcore/analysis/top.hpp"

namespace vmcore {

Referrers find_referrers(const HeapGraph& graph, Address object, std::uint64_t most) {
  if (!graph.has_object(object)) object = graph.runtime().heap().copy_of(object);
  if (!is_damaged(graph, object)) require_object(graph, object);
  Referrers result{object};
  for (const Root& root : graph.roots()) {
    if (root.object == object) result.roots.push_back(&root);
  }

  struct Holder {
    Address address;
  };
  struct Share {
    LinkScanner scanner;
    LowestAddresses<Holder> holders;
    std::uint64_t references = 0;
  };
  const Share empty{LinkScanner(graph.link_maps()), LowestAddresses<Holder>(most)};
  std::vector<Share> parts(scan_workers(graph), empty);
  scan_objects(graph, "reading references", [&](const ObjectBatch& batch) {
    Share& share = parts[batch.worker];
    for (const HeapObject& holder : batch.objects) {
      if (holder.bytes == 0) continue;
      const std::uint64_t before = share.references;
      share.scanner.scan(holder,
                         [&](const Link& link) { share.references += link.target == object; });
      if (share.references != before) share.holders.add({holder.address});
    }
  });

  Share all = empty;
  for (Share& share : parts) {
    all.holders.absorb(std::move(share.holders));
    result.total += share.references;
  }
  for (const Holder& each : all.holders.take_sorted()) {
    const HeapObject holder = object_at(graph, each.address);
    all.scanner.scan(holder, [&](const Link& link) {
      if (link.target != object || result.referrers.size() >= most) return;
      result.referrers.push_back(
          {step_at(graph, holder.address, name_link(graph.runtime(), holder, link)),
           link.strength});
    });
  }
  return result;
}

}  // namespace vmcore
