#pragma once

#include <cstdint>
#include <limits>

namespace vmcore {

/// An object's rank by address.
using ObjectId = std::uint32_t;

inline constexpr ObjectId kNoObject = std::numeric_limits<ObjectId>::max();
/// The values above this serve as marks.
inline constexpr std::uint64_t kMostObjects = kNoObject - 15;

/// Work is shared out in pages of this many consecutive ids.
inline constexpr std::uint32_t kIdsInPage = 1U << 14;

}  // namespace vmcore
