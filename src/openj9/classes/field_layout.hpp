#pragma once

#include <cstdint>
#include <optional>
#include <vector>

// OpenJ9 stores no field's offset, and works each out again whenever it needs it.
namespace vmcore::openj9 {

/// The VM gives a byte as much room as an int.
enum class FieldSize { wide, reference, single };

/// Offsets here count from the end of the object's header.
struct LayoutRequest {
  std::uint64_t header_bytes = 0;
  std::uint64_t reference_bytes = 0;
  std::uint64_t inherited_bytes = 0;
  std::optional<std::uint64_t> inherited_gap;  ///< four bytes that the superclasses left free
  std::vector<FieldSize> declared;
  std::vector<FieldSize> hidden;  ///< those that the VM adds, such as a lock word
  std::uint64_t cache_line = 0;   ///< only for a class that is @Contended
};

struct InstanceLayout {
  std::vector<std::uint64_t> offsets;  ///< of the declared fields
  std::uint64_t bytes = 0;
};

InstanceLayout lay_out_instance(const LayoutRequest& request);

}  // namespace vmcore::openj9
