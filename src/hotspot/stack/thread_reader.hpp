#pragma once

#include <memory>

#include "hotspot/vm.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore::hotspot {

std::unique_ptr<ThreadReader> open_threads(const Vm& vm);

}  // namespace vmcore::hotspot
