#pragma once

#include "vmcore/layout/field_table.hpp"

namespace vmcore::openj9 {

/// Reads the blob that a process holds at `address`. Throws CorruptData.
FieldTable read_ddr_at(const AddressSpace& memory, Address address);

}  // namespace vmcore::openj9
