#pragma once

#include <algorithm>
#include <span>

#include "analysis/graph/object_id.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore {

/// An object in the dominator tree: its id, plus one.
using Node = std::uint32_t;
/// What holds all the roots.
inline constexpr Node kTop = 0;
/// Stands for the dominator of an object that no strong root leads to.
inline constexpr Node kUnreached = kNoObject;

constexpr Node node_of(ObjectId id) {
  return id + 1;
}
constexpr ObjectId id_of(Node node) {
  return node - 1;
}

inline bool has_bit(std::span<const std::uint64_t> bits, Node node) {
  return (bits[node / 64] >> (node % 64) & 1) != 0;
}

/// Shares out the numbers below `count` in ranges of whole cache lines of bits.
template <class Work>
void for_each_range(std::size_t count, unsigned jobs, const Work& work) {
  constexpr std::size_t kRange = 1U << 16;
  parallel_for((count + kRange - 1) / kRange, jobs, [&](std::size_t range, unsigned /*worker*/) {
    work(static_cast<std::uint32_t>(range * kRange),
         static_cast<std::uint32_t>(std::min(count, (range + 1) * kRange)));
  });
}

}  // namespace vmcore
