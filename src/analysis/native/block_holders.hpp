#pragma once

#include "analysis/native/java_owners.hpp"
#include "analysis/native/memory_layout.hpp"

namespace vmcore {

inline constexpr std::uint32_t kUnreferenced = UINT32_MAX;
inline constexpr std::uint32_t kHeldNatively = UINT32_MAX - 1;

/// For each block, the index of the claim from which it is reached, or one of the two above. Any
/// word that points into a block counts, so none is called unreferenced that is not.
std::vector<std::uint32_t> find_block_holders(const MemoryLayout& layout,
                                              std::span<const BlockClaim> claims);

/// The largest group first.
std::vector<UnreferencedBlocks> group_unreferenced(const MemoryLayout& layout,
                                                   std::span<const std::uint32_t> holders);

/// As a group of one.
UnreferencedBlocks look_at_block(const Process& process, const Block& block);

}  // namespace vmcore
