#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/model/crash.hpp"

namespace vmcore::hotspot {

/// Nothing for a snapshot of a healthy process.
std::optional<Crash> read_crash(const Vm& vm, Findings& findings);

}  // namespace vmcore::hotspot
