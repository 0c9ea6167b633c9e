#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

std::unique_ptr<CodeReader> open_code_reader(const Vm& vm);

}  // namespace vmcore::hotspot
