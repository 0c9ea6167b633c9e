#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "vmcore/analysis/triage.hpp"

namespace vmcore::triage {

struct FoundFile {
  std::filesystem::path path;       ///< as the user would type it
  std::filesystem::path canonical;  ///< the same from any folder and through any link
  std::string stamp;
  std::optional<TriageError> error;  ///< for a folder that cannot be listed
};

/// Each file under `paths` once, however many links lead to it. Leaves out `own_file` and the
/// files that standard output and standard error go to.
std::vector<FoundFile> find_files(const std::vector<std::string>& paths,
                                  const std::filesystem::path& own_file);

}  // namespace vmcore::triage
