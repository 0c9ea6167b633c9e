#pragma once

#include "triage/children.hpp"
#include "vmcore/analysis/triage.hpp"
#include "vmcore/dump/dump.hpp"
#include "vmcore/report/masker.hpp"

/// The two sides of one core's examination.
namespace vmcore::triage {

struct ExamineOptions {
  OpenOptions open;
  bool quick = false;
  unsigned threads = 1;
  report::Secrets secrets = report::Secrets::masked;
};

/// In the child: fills in `record`, and writes it out at each stage, so that a signature survives
/// whatever happens in verify.
void examine_core(const std::filesystem::path& core, CoreRecord record,
                  const ExamineOptions& options, const Descriptor& output);

/// In the parent: the last record that the child wrote, or else `blank`, with why it ended early.
CoreRecord record_of_child(const CoreRecord& blank, const ChildOutcome& outcome,
                           const ChildLimits& limits);

}  // namespace vmcore::triage
