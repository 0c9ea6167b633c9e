#pragma once

#include "vmcore/model/runtime.hpp"

namespace vmcore::hotspot {

/// What the static System.props holds, sorted by name.
std::vector<Setting> read_system_properties(const Runtime& runtime, Findings& findings);

}  // namespace vmcore::hotspot
