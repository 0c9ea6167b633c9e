#pragma once

#include "vmcore/base/finding.hpp"
#include "vmcore/memory/process.hpp"

namespace vmcore {

/// A stretch in which chunks follow each other.
struct ArenaHeap {
  AddressRange reserved;
  AddressRange chunks;
};

/// glibc's malloc_state.
struct Arena {
  Address address;
  bool is_main = false;
  bool is_locked = false;
  Address top;             ///< the free chunk at the end of its newest heap
  AddressRange fast_bins;  ///< their heads; empty from glibc 2.43 on
  std::uint64_t system_bytes = 0;
  std::vector<ArenaHeap> heaps;
};

/// "glibc", "jemalloc", "tcmalloc", "mimalloc", "musl" or "unknown".
std::string_view name_allocator(const Process& process);

/// Where glibc keeps its variables; empty for any other C library.
AddressRange variables_of_glibc(const Process& process);

/// The main one first. It needs no symbols: an arena is known by its bins, which point to
/// themselves when they are empty.
std::vector<Arena> find_arenas(const AddressSpace& memory, AddressRange variables,
                               Findings& findings);

}  // namespace vmcore
