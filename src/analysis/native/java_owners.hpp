#pragma once

#include "analysis/native/malloc_heap.hpp"
#include "vmcore/analysis/heap_graph.hpp"

namespace vmcore {

/// A Java object that holds the address of a block.
struct BlockClaim {
  BlockId block = 0;
  ClassId class_id = 0;
  Address object;
  /// The lowest wins. A class that is known to own its memory goes before one that has its address.
  std::uint8_t rank = 0;
  bool is_garbage = false;

  static constexpr std::uint8_t kHasItsStart = 100;
  /// The JDK's helper of an owner, or a holder of an address that was rounded up from the start.
  static constexpr std::uint8_t kMayOwnIt = 101;
  static constexpr std::uint8_t kPointsInside = 102;
  bool is_zlib_stream() const;
  bool owns() const { return rank != kPointsInside; }
};

/// The best claim to each block, by block. With `graph`, objects that are dead have none.
std::vector<BlockClaim> find_block_claims(const Runtime& runtime, const MallocHeap& blocks,
                                          const HeapGraph* graph, unsigned jobs,
                                          Findings& findings);

/// Whether its instances are buffers, whose memory is an area of its own.
bool is_buffer_class(const JavaClass& java_class);

}  // namespace vmcore
