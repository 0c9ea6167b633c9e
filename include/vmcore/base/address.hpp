#pragma once

#include <fmt/format.h>

#include <compare>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace vmcore {

/// An address in the dumped process. Zero is null. Arithmetic wraps, as it does there.
class Address {
 public:
  constexpr Address() = default;
  constexpr explicit Address(std::uint64_t value) : value_(value) {}

  constexpr std::uint64_t value() const { return value_; }
  constexpr explicit operator bool() const { return value_ != 0; }
  constexpr auto operator<=>(const Address&) const = default;

  constexpr Address operator+(std::uint64_t bytes) const { return Address(value_ + bytes); }
  constexpr Address operator-(std::uint64_t bytes) const { return Address(value_ - bytes); }
  constexpr std::uint64_t operator-(Address other) const { return value_ - other.value_; }
  constexpr Address& operator+=(std::uint64_t bytes) { return *this = *this + bytes; }

 private:
  std::uint64_t value_ = 0;
};

/// The addresses from `begin` up to, but not including, `end`.
struct AddressRange {
  Address begin;
  Address end;

  constexpr bool empty() const { return end <= begin; }
  constexpr std::uint64_t size() const { return empty() ? 0 : end - begin; }
  constexpr bool contains(Address address) const { return begin <= address && address < end; }
  constexpr bool operator==(const AddressRange&) const = default;
};

using Bytes = std::span<const std::uint8_t>;

/// The size of a native pointer in every supported target.
inline constexpr std::uint64_t kWord = 8;

/// The smallest page of any supported target.
inline constexpr std::uint64_t kSmallestPageBytes = 4U << 10;
inline constexpr std::uint64_t kLargestPageBytes = 64U << 10;

/// `alignment` must be a power of two.
constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

/// Reads a possibly unaligned value whose bounds the caller has checked.
template <class T>
T load(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Reads a hexadecimal address as tools print it: with or without 0x, in `<>`, or after `@`.
std::optional<Address> parse_address(std::string_view text);

}  // namespace vmcore

template <>
struct std::hash<vmcore::Address> {
  std::size_t operator()(vmcore::Address address) const noexcept { return address.value(); }
};

template <>
struct fmt::formatter<vmcore::Address> : fmt::formatter<std::string_view> {
  fmt::appender format(vmcore::Address address, fmt::format_context& context) const;
};
