#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

std::unique_ptr<JniReader> open_jni_reader(const Vm& vm);

}  // namespace vmcore::hotspot
