#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// What is wrong with the header at `object`, which must not be that of an object that fits.
Finding explain_bad_header(const Vm& vm, Address object);

/// Adds a finding if the core was taken in a pause of the collector.
void note_pause(const Vm& vm, Findings& findings);

}  // namespace vmcore::hotspot
