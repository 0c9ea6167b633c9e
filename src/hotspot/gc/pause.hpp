#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Which pause the collector is in.
Pause read_pause(const Vm& vm);

}  // namespace vmcore::hotspot
