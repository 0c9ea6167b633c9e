#pragma once

#include "vmcore/base/finding.hpp"

namespace vmcore {

/// Runs work that follows words which need not be pointers, so that finding nothing there is no
/// damage. What this VM keeps the work from reading is still a finding.
template <class Work>
void probe(Findings& findings, std::string_view unit, const Work& work) {
  findings.attempt(unit, [&] {
    try {
      work();
    } catch (const CorruptData&) {
      return;
    }
  });
}

}  // namespace vmcore
