#include <algorithm>
#include <map>

#include "analysis/graph/link_names.hpp"
#include "analysis/verify/explain.hpp"

namespace vmcore {

void add_referrers(std::span<Defect> defects, const Evidence& evidence, Findings& findings) {
  constexpr std::size_t kMostDefects = 8;
  constexpr std::size_t kMostReferrers = 3;
  if (evidence.heap == nullptr) return;
  std::map<Address, std::vector<PathStep>*> wanted;
  for (Defect& defect : defects.first(std::min(defects.size(), kMostDefects))) {
    if (defect.severity != Severity::corrupt || !defect.object) continue;
    if (defect.overrun) {
      Overrun& overrun = *defect.overrun;
      wanted[overrun.moved_to ? overrun.moved_to : overrun.array.address] = &overrun.referrers;
    }
    wanted.emplace(defect.moved_to ? defect.moved_to : defect.object, &defect.referrers);
  }
  if (wanted.empty()) return;

  const Runtime& runtime = evidence.runtime;
  const LinkMaps maps(runtime, findings);
  struct Share {
    LinkScanner scanner;
    std::map<Address, std::vector<PathStep>> found;
  };
  const AddressRange span{wanted.begin()->first, wanted.rbegin()->first + 1};
  const auto visit = [&](Share& share, const HeapObject& holder) {
    share.scanner.scan(holder, [&](const Link& link) {
      if (!span.contains(link.target) || !wanted.contains(link.target)) [[likely]]
        return;
      std::vector<PathStep>& found = share.found[link.target];
      if (found.size() < kMostReferrers)
        found.push_back({holder.address, &runtime.classes()[holder.class_id],
                         name_link(runtime, holder, link)});
    });
  };
  for (Share& share :
       fold_objects(*evidence.heap, evidence.jobs, findings, Share{LinkScanner(maps)}, visit)) {
    for (auto& [target, found] : share.found)
      std::ranges::move(found, std::back_inserter(*wanted[target]));
  }
  for (auto& [target, referrers] : wanted) {
    std::ranges::stable_sort(*referrers, {}, &PathStep::address);
    referrers->resize(std::min(referrers->size(), kMostReferrers));
  }
}

}  // namespace vmcore
