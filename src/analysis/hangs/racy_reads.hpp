#pragma once

#include <algorithm>

#include "vmcore/base/finding.hpp"

namespace vmcore {

/// As Findings::attempt, for structures that a healthy thread may be half-way through changing.
template <class Work>
void attempt_racy_read(Findings& findings, std::string_view unit, const Work& work) {
  Findings damage;
  if (damage.attempt(unit, work)) return;
  for (Finding& finding : damage.list()) {
    finding.severity = std::max(finding.severity, Severity::inconclusive);
    findings.add(std::move(finding));
  }
}

}  // namespace vmcore
