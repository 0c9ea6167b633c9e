#pragma once

#include <cstdint>

#include "vmcore/base/address.hpp"

namespace vmcore::native_image {

// The low bits of an object's first word. The rest is the offset of its hub, or of its copy.
inline constexpr std::uint64_t kUnalignedFlag = 1;
inline constexpr std::uint64_t kRememberedFlag = 2;
inline constexpr std::uint64_t kForwardedFlag = 4;
inline constexpr std::uint64_t kHeaderFlags = 7;

inline constexpr std::uint32_t kLengthOffset = 12;
/// Where an array's elements start. No object is smaller.
inline constexpr std::uint32_t kArrayHeaderBytes = 16;

/// A hub's LayoutEncoding: an instance's size, or the shape of an array or of a hybrid, which has
/// fields and then elements.
struct LayoutWord {
  static constexpr std::uint32_t kOfByteArray = 0xe0001000;
  static constexpr std::uint32_t kLargestInstance = 1U << 20;

  std::uint32_t bits = 0;

  bool is_primitive() const { return bits == 1; }
  bool is_interface() const { return bits == 2; }
  bool is_abstract() const { return bits == 3; }
  bool is_instance() const {
    return bits >= kArrayHeaderBytes && bits <= kLargestInstance && bits % kWord == 0;
  }
  bool has_elements() const {
    return bits >> 31 != 0 && (bits & 0xff) <= 3 && fixed_bytes() >= kArrayHeaderBytes;
  }
  bool is_array() const { return has_elements() && (bits >> 29 & 1) != 0; }
  bool has_reference_elements() const { return has_elements() && (bits >> 30 & 1) == 0; }
  bool has_objects() const { return is_instance() || has_elements(); }

  std::uint32_t fixed_bytes() const { return bits >> 31 != 0 ? bits >> 8 & 0xfff : bits; }
  std::uint32_t element_bytes() const { return has_elements() ? 1U << (bits & 3) : 0; }
  std::uint64_t bytes_with(std::uint32_t length) const {
    return align_up(fixed_bytes() + std::uint64_t{length} * element_bytes(), kWord);
  }
};

}  // namespace vmcore::native_image
