#pragma once

#include "vmcore/base/finding.hpp"
#include "vmcore/layout/field_table.hpp"
#include "vmcore/memory/process.hpp"

namespace vmcore::hotspot {

/// The library that is HotSpot, or null.
const Module* find_libjvm(const Process& process);

/// Reads the gHotSpotVM* tables. Throws InputError, saying what is needed, if they are not there.
FieldTable read_vm_structs(const Process& process, const Module& libjvm, Findings& findings);

}  // namespace vmcore::hotspot
