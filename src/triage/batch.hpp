#pragma once

#include "triage/examine.hpp"

namespace vmcore::triage {

struct BatchOptions {
  ExamineOptions examine;
  ChildLimits limits;
  std::filesystem::path records;  ///< empty for none
  Progress progress = Progress::hidden;
  std::string scheduler;  ///< of a Dask cluster; empty to examine the cores here
};

/// Examines every file under `paths` that the records do not already answer for.
Triage triage_files(const std::vector<std::string>& paths, BatchOptions options,
                    Findings& findings);

/// Joins records files without opening a core, and adds to `into`, if given, what it lacks.
Triage merge_records(const std::vector<std::string>& paths, const std::filesystem::path& into,
                     report::Secrets secrets, Findings& findings);

}  // namespace vmcore::triage
