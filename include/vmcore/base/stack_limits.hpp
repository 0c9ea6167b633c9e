#pragma once

#include <cstdint>

namespace vmcore {

/// The caps on Java stacks. docs/limits.md says what happens past each.
struct StackLimits {
  static constexpr std::uint64_t kFrames = 1U << 22;  ///< of one thread
  static constexpr std::uint64_t kInliningDepth = 1024;
  static constexpr std::uint64_t kDebugInfoBytes = 1U << 26;  ///< of one compiled method
  static constexpr std::uint64_t kMonitors = 4096;            ///< of one frame
  static constexpr std::uint64_t kValues = 1U << 18;          ///< of one physical frame
  static constexpr std::uint64_t kVirtualObjectDepth = 200;
  /// How far up a running thread's stack its newest frame is looked for, and how many are tried.
  static constexpr std::uint64_t kScannedWords = 8192;
  static constexpr std::uint64_t kTopFrameGuesses = 128;
};

}  // namespace vmcore
