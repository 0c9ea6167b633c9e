#pragma once

#include <optional>

#include "triage/examine.hpp"

namespace vmcore::triage {

/// Has the workers of a Dask cluster examine `cores`, which are absolute paths, and calls
/// `finished` as each ends. There is no record for a file that triage passes over. Throws
/// InputError if Dask is not installed, or the scheduler cannot be reached or is lost.
void examine_on_cluster(
    const std::string& scheduler, const std::vector<std::filesystem::path>& cores,
    const ExamineOptions& options, const ChildLimits& limits,
    const std::function<void(std::size_t, std::optional<CoreRecord>)>& finished);

}  // namespace vmcore::triage
