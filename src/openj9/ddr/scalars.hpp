#pragma once

#include "vmcore/layout/field_table.hpp"

// A blob gives each field's type as C text, which its two generators spell differently.
namespace vmcore::openj9 {

/// Tells the table how to read each type that its fields name.
void describe_scalars(FieldTable& table, unsigned pointer_bytes);

/// Adds the types that are as wide as a reference, which a VM chooses as it starts.
void describe_reference_scalars(FieldTable& table, unsigned reference_bytes);

/// A blob gives no bit-field's position. Sets it where the order of the fields leaves no doubt.
void place_bit_fields(TypeEntry& type);

}  // namespace vmcore::openj9
