#pragma once

#include <cstdint>
#include <vector>

#include "vmcore/base/cursor.hpp"

namespace vmcore::hotspot {

/// A field as the VM stores it, before its names are looked up.
struct FieldRecord {
  std::uint32_t name_index = 0;
  std::uint32_t signature_index = 0;
  std::uint32_t offset = 0;
  std::uint32_t access = 0;
  bool injected = false;  ///< the indices are into the VM's symbols, not the constant pool
  std::uint32_t constant_index = 0;
  std::uint32_t generic_signature_index = 0;
};

/// Reads InstanceKlass::_fields: six u2 per field.
std::vector<FieldRecord> read_field_array(Cursor array);

/// Reads InstanceKlass::_fieldinfo_stream: UNSIGNED5 numbers.
std::vector<FieldRecord> read_field_stream(Cursor stream);

}  // namespace vmcore::hotspot
