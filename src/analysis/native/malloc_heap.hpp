#pragma once

#include "analysis/native/chunk_walk.hpp"

namespace vmcore {

using BlockId = std::uint32_t;

struct Block {
  Address address;                ///< as malloc returned it
  std::uint64_t chunk_bytes = 0;  ///< with its header
  BlockState state = BlockState::used;
  const Arena* arena = nullptr;  ///< null for one that is a mapping of its own
  Bytes content;                 ///< all that the program may use

  AddressRange chunk() const {
    return {address - kChunkHeaderBytes, address - kChunkHeaderBytes + chunk_bytes};
  }
};

/// Every block of glibc's malloc, numbered in address order.
class MallocHeap {
 public:
  MallocHeap() = default;
  /// `may_hold_large_blocks` is the touched memory outside the arenas that has no other use.
  MallocHeap(const AddressSpace& memory, std::vector<Arena> arenas,
             std::span<const AddressRange> may_hold_large_blocks, unsigned jobs,
             Findings& findings);
  MallocHeap(MallocHeap&&) = default;
  MallocHeap& operator=(MallocHeap&&) = default;

  const std::vector<Arena>& arenas() const { return arenas_; }
  const std::vector<ChunkRun>& runs() const { return runs_; }
  const std::vector<MallocDamage>& damage() const { return damage_; }
  AddressRange bounds() const { return bounds_; }
  BlockId size() const { return first_ids_.back(); }
  Block operator[](BlockId id) const;

  /// The block that `pointer` points into, in any state. Nothing for a chunk's header.
  std::optional<BlockId> find(Address pointer) const {
    return pointer - bounds_.begin < bounds_.end - bounds_.begin ? find_in_runs(pointer)
                                                                 : std::nullopt;
  }

  /// Calls `visit(id, block)` for each.
  template <class Visit>
  void for_each(const Visit& visit) const {
    BlockId id = 0;
    for (const ChunkRun& run : runs_) {
      for (std::size_t i = 0; i < run.states.size(); ++i) visit(id++, block_of(run, i));
    }
  }

 private:
  static Block block_of(const ChunkRun& run, std::size_t index) {
    const std::uint64_t offset = (run.starts[index] + std::uint64_t{1}) * kChunkHeaderBytes;
    const std::uint64_t bytes = (run.starts[index + 1] - run.starts[index]) * kChunkHeaderBytes;
    // A block in use also has the first word of the next chunk.
    const std::uint64_t end = std::min(offset + bytes - kWord, run.range.size());
    return {run.range.begin + offset,
            bytes,
            run.states[index],
            run.arena,
            {run.data + std::min(offset, end), run.data + end}};
  }

  std::optional<BlockId> find_in_runs(Address pointer) const;
  std::size_t run_of(BlockId id) const;
  void add_large_blocks(const AddressSpace& memory, std::span<const AddressRange> places);
  void index_runs();
  void read_free_list(Address first, BlockState state, std::uint64_t chunk_bytes);
  void read_thread_cache(const Block& block);

  std::vector<Arena> arenas_;
  std::vector<ChunkRun> runs_;  // in address order
  std::vector<Address> run_ends_;
  std::vector<BlockId> first_ids_{0};                      // of each run, and then the count
  std::vector<std::vector<std::uint32_t>> first_in_page_;  // of each run: the chunk at its start
  AddressRange bounds_;
  std::vector<MallocDamage> damage_;
};

}  // namespace vmcore
