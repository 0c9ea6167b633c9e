#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace vmcore {

/// XXH3, which keeps up with memory. It does not stand up to someone who looks for collisions.
inline std::uint64_t fast_hash(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace vmcore
