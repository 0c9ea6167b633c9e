#pragma once

#include <cstdint>

namespace vmcore {

/// Caps on what a core file may make us do. docs/limits.md says what happens past each.
struct CoreLimits {
  static constexpr std::uint64_t kUnpackedBytes = 1ULL << 40;
  static constexpr std::uint64_t kLibraries = 1U << 13;
  static constexpr std::uint64_t kProgramHeaders = 64;
  static constexpr std::uint64_t kDynamicEntries = 1024;
  static constexpr std::uint64_t kHashChain = 256;
  static constexpr std::uint64_t kStaticBytes = 1U << 24;
  static constexpr std::uint64_t kTableNameBytes = 1U << 24;
};

}  // namespace vmcore
