#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/model/object_links.hpp"

namespace vmcore::hotspot {

std::unique_ptr<ObjectLinks> open_links(const Vm& vm);

}  // namespace vmcore::hotspot
