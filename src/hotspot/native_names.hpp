#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

std::unique_ptr<NativeNames> open_native_names(const Vm& vm);

}  // namespace vmcore::hotspot
