#pragma once

#include "vmcore/analysis/graph/leaks.hpp"

namespace vmcore {

/// The sentence for Suspect::description.
std::string describe_suspect(const Runtime& runtime, const Suspect& suspect, Findings& findings);

}  // namespace vmcore
