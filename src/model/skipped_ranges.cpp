#include "model/skipped_ranges.hpp"

#include <algorithm>

#include "vmcore/base/text.hpp"

namespace vmcore {

Finding skip_finding(const Heap& heap, AddressRange skipped, Finding at_start) {
  if (at_start.severity == Severity::corrupt) {
    if (const std::optional<BenignCause> cause = heap.benign_cause_of(skipped))
      cause->apply(at_start);
  }
  at_start.message +=
      fmt::format("; skipped {} up to {}", counted(skipped.size(), "byte"), skipped.end);
  return at_start;
}

void account_for_skips(WalkCoverage& coverage, const Findings& known,
                       const std::function<void(AddressRange)>& report) {
  std::ranges::sort(coverage.skipped, {}, &AddressRange::begin);
  for (const AddressRange skipped : coverage.skipped) {
    coverage.skipped_bytes += skipped.size();
    if (!known.knows_cause_at(skipped.begin)) report(skipped);
  }
  coverage.used_bytes += coverage.skipped_bytes;
}

}  // namespace vmcore
