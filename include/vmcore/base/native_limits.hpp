#pragma once

#include <cstdint>

namespace vmcore {

/// Caps on native stacks and libraries. docs/limits.md says what happens past each.
struct NativeLimits {
  static constexpr std::uint64_t kFrames = 1U << 20;
  static constexpr std::uint64_t kSignalFrames = 64;
  static constexpr std::uint64_t kGuessWords = 2048;
  static constexpr std::uint64_t kUnwindTableBytes = 1U << 28;
  static constexpr std::uint64_t kFunctionBytes = 1U << 20;
  static constexpr std::uint64_t kMallocHeaps = 1U << 16;
  static constexpr std::uint64_t kMallocBlocks = 1U << 31;
  static constexpr std::uint64_t kSymbols = 1U << 23;
};

}  // namespace vmcore
