#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/model/parts/exception_reader.hpp"

namespace vmcore::hotspot {

std::unique_ptr<ExceptionReader> open_exception_reader(const Vm& vm);

}  // namespace vmcore::hotspot
