#pragma once

#include "vmcore/model/runtime.hpp"

namespace vmcore {

/// The VM in the process, if it is one of those that no back end reads.
std::optional<VmInfo> recognize_other_vm(const Process& process);

}  // namespace vmcore
