#pragma once

#include <optional>
#include <vector>

#include "vmcore/base/datum.hpp"
#include "vmcore/base/finding.hpp"
#include "vmcore/layout/field_table.hpp"

namespace vmcore {

struct FieldView {
  const FieldEntry* field = nullptr;
  /// Present where it was read: for a static, or at an address. Null if it is not a scalar.
  std::optional<Datum> value;
};

struct TypeView {
  const TypeEntry* type = nullptr;
  std::vector<FieldView> fields;
};

struct StructsView {
  std::vector<TypeView> types;
  std::vector<const FieldTable::Constants::value_type*> constants;
  std::optional<Address> at;
};

/// The types and constants that match `pattern`, a name or a glob. One named type comes with its
/// ancestors. `at` asks for the values of an instance. Throws UsageError if nothing matches.
StructsView view_structs(const FieldTable& table, const AddressSpace& memory,
                         std::string_view pattern, std::optional<Address> at, Findings& findings);

/// Reads a value of a C++ type; null if the type is not a scalar. Throws CorruptData.
Datum read_scalar(const FieldTable& table, const AddressSpace& memory, std::string_view type,
                  Address address);
/// The same for the field that lies at `address`, which may be a bit-field.
Datum read_vm_field(const FieldTable& table, const AddressSpace& memory, const FieldEntry& field,
                    Address address);

struct FieldAnswer {
  const FieldEntry* field = nullptr;
  std::optional<std::uint64_t> offset;
  std::optional<Address> address;
  std::optional<Datum> value;
};

/// `aspect` is "offset", "address", "value", or empty for all that the field has.
FieldAnswer query_field(const FieldTable& table, const AddressSpace& memory, std::string_view name,
                        std::string_view aspect);

}  // namespace vmcore
