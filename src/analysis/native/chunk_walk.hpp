#pragma once

#include "analysis/native/arenas.hpp"

namespace vmcore {

/// A block starts this far into its chunk, after the previous chunk's size and its own.
inline constexpr std::uint64_t kChunkHeaderBytes = 16;
/// The flag in the size of a chunk that is a mapping of its own.
inline constexpr std::uint64_t kIsMapped = 2;

/// `cached` is free to the program, but kept by a thread. `unparsed` follows damage.
enum class BlockState : std::uint8_t { used, free, cached, unparsed };

struct MallocDamage {
  Address address;  ///< of the word that is wrong
  Address block;
  Address block_before;  ///< null for the first of a heap
  std::string what;      ///< completes "the malloc block at ADDRESS ..."
  bool is_arena_locked = false;
};

/// Chunks that follow each other, at four bytes for each place and one for each state.
struct ChunkRun {
  AddressRange range;
  const std::uint8_t* data = nullptr;
  const Arena* arena = nullptr;       ///< null for a block that is a mapping of its own
  std::vector<std::uint32_t> starts;  ///< in units of kChunkHeaderBytes; the last is the end
  std::vector<BlockState> states;
  std::vector<MallocDamage> damage;

  Address chunk(std::size_t index) const { return range.begin + starts[index] * kChunkHeaderBytes; }
};

/// Fills in a run that has its range, data and arena. After damage it goes on where it can.
void walk_chunks(const AddressSpace& memory, ChunkRun& run);

}  // namespace vmcore
