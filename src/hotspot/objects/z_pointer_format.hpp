#pragma once

#include <bit>
#include <cstdint>

namespace vmcore::hotspot {

/// How generational ZGC stores a reference: an address, shifted past a color of 16 bits. The top
/// four of those are the remap bits, of which one marks the relocation that the address is from.
struct ZPointerFormat {
  bool inverts_remap_bits = false;
  bool shifts_by_remap_bit = false;  ///< the address starts just above it

  unsigned remap_bits(std::uint64_t pointer) const {
    return (inverts_remap_bits ? ~pointer : pointer) >> 12 & 15;
  }
  bool has_color(std::uint64_t pointer) const { return std::has_single_bit(remap_bits(pointer)); }
  unsigned remap_index(std::uint64_t pointer) const {
    return std::countr_zero(remap_bits(pointer)) & 3;
  }
  unsigned shift(std::uint64_t pointer) const {
    return shifts_by_remap_bit ? 13 + remap_index(pointer) : 16;
  }
};

}  // namespace vmcore::hotspot
