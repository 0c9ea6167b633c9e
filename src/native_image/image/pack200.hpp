#pragma once

#include "vmcore/base/cursor.hpp"

// The numbers of variable length in which the builder writes its tables.
namespace vmcore::native_image {

inline std::uint64_t read_unsigned(Cursor& bytes) {
  constexpr unsigned kLastShift = 60;
  constexpr std::uint64_t kFirstContinuing = 192;
  std::uint64_t sum = 0;
  for (unsigned shift = 0;; shift += 6) {
    const std::uint64_t byte = bytes.read<std::uint8_t>();
    sum += byte << shift;
    if (byte < kFirstContinuing || shift == kLastShift) return sum;
  }
}

inline std::int64_t read_signed(Cursor& bytes) {
  const std::uint64_t zigzag = read_unsigned(bytes);
  return static_cast<std::int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
}

}  // namespace vmcore::native_image
