#pragma once

#include "vmcore/model/runtime.hpp"

namespace vmcore {

std::optional<VmInfo> recognize_native_image(const Process& process);

}  // namespace vmcore
