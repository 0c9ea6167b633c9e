#pragma once

#include <memory>

#include "hotspot/vm.hpp"
#include "vmcore/model/parts/integrity.hpp"

namespace vmcore::hotspot {

std::unique_ptr<Integrity> open_integrity(const Vm& vm);

}  // namespace vmcore::hotspot
