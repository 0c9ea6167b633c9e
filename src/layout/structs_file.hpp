#pragma once

#include <utility>

#include "vmcore/layout/manifest.hpp"

namespace vmcore {

struct StructsFile {
  std::vector<std::pair<std::string, Manifest::Need>> needs;  ///< each with its capability
  std::vector<Manifest::Supply> supplies;
  std::vector<Manifest::Expected> expected;
};

/// Throws InputError naming `origin` and what is wrong.
StructsFile parse_structs_file(std::string_view text, std::string_view origin);

}  // namespace vmcore
