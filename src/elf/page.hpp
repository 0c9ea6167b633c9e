#pragma once

#include <cstdint>

namespace vmcore::elf {

/// The smallest page of any CPU.
inline constexpr std::uint64_t kPage = 4096;

}  // namespace vmcore::elf
