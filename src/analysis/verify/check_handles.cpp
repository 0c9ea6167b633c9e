#include "analysis/verify/evidence.hpp"
#include "vmcore/model/parts/integrity.hpp"

namespace vmcore {

std::uint64_t check_handles(Evidence& evidence) {
  Findings findings;
  const std::vector<Handle> handles = evidence.runtime.integrity().handles(findings);
  for (const Handle& handle : handles) {
    evidence.judge({"handles", Address(), handle.slot, handle.referent, TypeRules::kAnyObject,
                    fmt::format("the {} reference at {}", handle.kind, handle.slot)});
  }
  evidence.add("handles", findings);
  return handles.size();
}

}  // namespace vmcore
