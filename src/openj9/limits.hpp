#pragma once

#include <cstdint>

namespace vmcore::openj9 {

/// Caps on what an OpenJ9 core or blob may make us do. docs/limits.md says what happens past each.
struct J9Limits {
  static constexpr std::uint64_t kBlobBytes = 1U << 24;
  /// Of all the texts in one table or list.
  static constexpr std::uint64_t kTextBytes = 1U << 26;
  static constexpr std::uint64_t kClassNameBytes = 1U << 30;
  static constexpr std::uint64_t kAnchors = 16;
  static constexpr std::uint64_t kQuickSearchBytes = 1U << 26;
  static constexpr std::uint64_t kHiddenFields = 1024;
  /// The class file format's own, for fields and for pool entries.
  static constexpr std::uint64_t kClassFileEntries = 1U << 16;
  static constexpr std::uint64_t kStackBytes = 1U << 30;
  static constexpr std::uint64_t kChainedObjects = 1U << 28;
  static constexpr std::uint64_t kDimensions = 255;
};

}  // namespace vmcore::openj9
