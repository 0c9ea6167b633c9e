#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/model/parts/class_file_reader.hpp"

namespace vmcore::hotspot {

std::unique_ptr<ClassFileReader> open_class_file_reader(const Vm& vm);

}  // namespace vmcore::hotspot
