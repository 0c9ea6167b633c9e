#pragma once

#include <cstdint>

namespace vmcore {

/// The caps on untrusted counts and sizes that several layers share. docs/limits.md says what
/// happens past each.
struct Limits {
  static constexpr std::uint64_t kSegments = 1U << 22;
  static constexpr std::uint64_t kTableEntries = 1U << 17;
  static constexpr std::uint64_t kTypeDepth = 64;
  static constexpr std::uint64_t kClasses = 1U << 23;
  static constexpr std::uint64_t kClassDepth = 4096;
  static constexpr std::uint64_t kThreads = 1U << 20;
  static constexpr std::uint64_t kRegions = 1U << 22;
  static constexpr std::uint64_t kNameBytes = 4096;
  static constexpr std::uint64_t kStructBytes = 4096;  ///< of a VM type that is searched
  static constexpr std::uint64_t kCStringBytes = 1U << 22;
  static constexpr std::uint64_t kValueCharacters = 10000;
  static constexpr std::uint64_t kMemoryDumpBytes = 1U << 26;
  static constexpr std::uint64_t kStructsFileBytes = 1U << 24;
  static constexpr std::uint64_t kHeapBytes = std::uint64_t{1} << 45;
  static constexpr std::uint64_t kHandleBlocks = 1U << 22;
  static constexpr std::uint64_t kSuspects = 100000;
  static constexpr std::uint64_t kFindings = 1000;
  static constexpr unsigned kJobs = 1024;
};

}  // namespace vmcore
