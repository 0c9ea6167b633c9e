#include <algorithm>
#include <map>

#include "analysis/graph/link_names.hpp"
#include "analysis/verify/diagnosis.hpp"

namespace vmcore {

void add_referrers(std::span<Wound> wounds, const Evidence& evidence, Findings& findings) {
  constexpr std::size_t kMostWounds = 8;
  constexpr std::size_t kMostReferrers = 3;
  if (evidence.heap == nullptr) return;
  std::map<Address, std::vector<PathStep>*> wanted;
  for (Wound& wound : wounds.first(std::min(wounds.size(), kMostWounds))) {
    if (wound.severity != Severity::corrupt || !wound.object) continue;
    if (wound.overrun) {
      Overrun& overrun = *wound.overrun;
      wanted[overrun.moved_to ? overrun.moved_to : overrun.array.address] = &overrun.referrers;
    }
    wanted.emplace(wound.moved_to ? wound.moved_to : wound.object, &wound.referrers);
  }
  if (wanted.empty()) return;

  const Runtime& runtime = evidence.runtime;
  const LinkMaps maps(runtime, findings);
  struct Part {
    LinkScanner scanner;
    std::map<Address, std::vector<PathStep>> found;
  };
  const AddressRange span{wanted.begin()->first, wanted.rbegin()->first + 1};
  const auto visit = [&](Part& part, const HeapObject& holder) {
    part.scanner.scan(holder, [&](const Link& link) {
      if (!span.contains(link.target) || !wanted.contains(link.target)) [[likely]]
        return;
      std::vector<PathStep>& found = part.found[link.target];
      if (found.size() < kMostReferrers)
        found.push_back({holder.address, &runtime.classes()[holder.class_id],
                         name_link(runtime, holder, link)});
    });
  };
  for (Part& part :
       fold_objects(*evidence.heap, evidence.jobs, findings, Part{LinkScanner(maps)}, visit)) {
    for (auto& [target, found] : part.found)
      std::ranges::move(found, std::back_inserter(*wanted[target]));
  }
  for (auto& [target, referrers] : wanted) {
    std::ranges::stable_sort(*referrers, {}, &PathStep::address);
    referrers->resize(std::min(referrers->size(), kMostReferrers));
  }
}

}  // namespace vmcore
