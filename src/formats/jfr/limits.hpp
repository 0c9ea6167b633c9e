#pragma once

#include <cstdint>

namespace vmcore::jfr {

/// The caps on recordings. docs/limits.md says what happens past each.
struct RecordingLimits {
  static constexpr std::uint64_t kUnpackedChunkBytes = 1U << 31;
  static constexpr std::uint64_t kMetadataBytes = 1U << 24;
  static constexpr std::uint64_t kFields = 1U << 20;  ///< of all types of a chunk
  static constexpr std::uint64_t kTypeNames = 1U << 16;
  static constexpr unsigned kNesting = 32;          ///< of metadata elements, and of inline structs
  static constexpr unsigned kReferenceDepth = 512;  ///< a leak's path has 200 links, of two each
  /// What constants may expand to in memory: for one event, and for all events of a chunk.
  static constexpr std::uint64_t kEventBytes = 1U << 26;
  static constexpr std::uint64_t kChunkBytes = 1U << 28;
  static constexpr std::uint64_t kChunkExpansion = 1024;  ///< more for each byte of the chunk
};

}  // namespace vmcore::jfr
