#pragma once

#include "openj9/vm.hpp"
#include "vmcore/model/parts/integrity.hpp"

namespace vmcore::openj9 {

std::unique_ptr<Integrity> open_integrity(const Vm& vm);

}  // namespace vmcore::openj9
