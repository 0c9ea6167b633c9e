#pragma once

#include <vector>

#include "vmcore/model/runtime.hpp"

namespace vmcore {

/// What System.getProperties() holds, sorted by name.
std::vector<Setting> system_properties(const Runtime& runtime, Findings& findings);

}  // namespace vmcore
