#pragma once

#include <cstdint>

namespace vmcore {

/// Whether a word has no bit above those that a process's own addresses use, on any CPU.
constexpr bool fits_user_address(std::uint64_t word) {
  constexpr unsigned kAddressBits = 48;
  return word >> kAddressBits == 0;
}

}  // namespace vmcore
