#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// What is wrong with the header at `object`, which must not be that of an object that fits.
Finding explain_bad_header(const Vm& vm, Address object);

}  // namespace vmcore::hotspot
