#pragma once

#include "openj9/vm.hpp"
#include "vmcore/model/parts/exception_reader.hpp"

namespace vmcore::openj9 {

std::unique_ptr<ExceptionReader> open_exceptions(const Vm& vm);

}  // namespace vmcore::openj9
