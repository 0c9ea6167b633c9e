#pragma once

#include <bit>
#include <concepts>

#include "vmcore/base/address.hpp"

namespace vmcore {

static_assert(std::endian::native == std::endian::little);

template <std::unsigned_integral T>
T byte_swapped(T value) {
  if constexpr (sizeof(T) == 8) return __builtin_bswap64(value);
  if constexpr (sizeof(T) == 4) return __builtin_bswap32(value);
  if constexpr (sizeof(T) == 2) return __builtin_bswap16(value);
  return value;
}

/// Writes big-endian numbers into memory that the caller has made room in.
struct BigEndianWriter {
  std::uint8_t* at;

  template <std::unsigned_integral T>
  BigEndianWriter& put(T value) {
    value = byte_swapped(value);
    std::memcpy(at, &value, sizeof value);
    at += sizeof value;
    return *this;
  }
  BigEndianWriter& u1(std::uint8_t value) { return put(value); }
  BigEndianWriter& u2(std::uint16_t value) { return put(value); }
  BigEndianWriter& u4(std::uint32_t value) { return put(value); }
  BigEndianWriter& u8(std::uint64_t value) { return put(value); }
  BigEndianWriter& id(Address address) { return put(address.value()); }
  BigEndianWriter& text(std::string_view bytes) {
    at = std::copy(bytes.begin(), bytes.end(), at);
    return *this;
  }
};

}  // namespace vmcore
