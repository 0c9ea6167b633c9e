#pragma once

#include "vmcore/analysis/graph/paths.hpp"
#include "vmcore/model/parts/vm_memory.hpp"

namespace vmcore {

enum class Area {
  java_heap,
  gc_structures,
  metaspace,
  code_cache,
  vm_other,
  thread_stacks,
  malloc_arenas,
  malloc_large_blocks,
  direct_buffers,
  mapped_files,
  libraries,
  unknown
};

/// As JSON has it.
std::string_view name_of(Area area);

struct AreaUse {
  Area area = Area::unknown;
  std::uint64_t reserved_bytes = 0;
  std::uint64_t bytes = 0;  ///< touched, and not just a copy of a file
};

/// A mapping, or the part of one that belongs to one area.
struct Mapping : AreaUse {
  Segment segment;
  const Module* file = nullptr;
};

struct MappedFileUse {
  std::string path;
  std::uint64_t mappings = 0;
  std::uint64_t reserved_bytes = 0;
  std::uint64_t bytes = 0;
};

struct Mappings {
  std::vector<Mapping> all;          ///< in address order
  std::vector<MappedFileUse> files;  ///< the one with the most mappings first
  /// Whether the core tells touched pages by its holes. Otherwise those that are not zero count.
  bool is_exact = false;
};

struct ArenaUse {
  Address address;
  std::uint64_t used_bytes = 0;
  std::uint64_t free_bytes = 0;
};

struct BlockSizeClass {
  std::uint64_t up_to_bytes = 0;  ///< a power of two
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
};

/// glibc's malloc.
struct MallocUse {
  std::uint64_t used_bytes = 0;       ///< mallinfo2's uordblks + hblkhd
  std::uint64_t free_bytes = 0;       ///< its fordblks
  std::uint64_t blocks = 0;           ///< in use
  std::uint64_t cached_bytes = 0;     ///< of the used, what threads keep for their next malloc
  std::uint64_t held_back_bytes = 0;  ///< of the free, what is touched
  std::uint64_t trimmable_bytes = 0;  ///< of that, what malloc_trim would give back
  std::vector<ArenaUse> arenas;       ///< the main one first
  std::vector<BlockSizeClass> sizes;
  std::string advice;  ///< empty unless much is held back
};

/// The Java objects of one class that own native memory.
struct NativeOwner {
  const JavaClass* java_class = nullptr;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  std::uint64_t garbage_count = 0;  ///< of those, how many only await their cleaner
  std::uint64_t garbage_bytes = 0;
  Path path;  ///< to what holds most of them; empty for a small owner
};

enum class BlockLook { data, zeros, text, cxx_object, library_pointer };

std::string_view name_of(BlockLook look);

/// Blocks of one size and look that nothing points to.
struct UnreferencedBlocks {
  std::uint64_t count = 0;
  std::uint64_t block_bytes = 0;
  BlockLook look = BlockLook::data;
  std::string name;  ///< of the C++ class or the library
  std::string text;  ///< that the first starts with
  Address example;

  std::uint64_t bytes() const { return count * block_bytes; }
};

/// Why a process is larger than its heap.
struct NativeMemory {
  std::uint64_t anonymous_bytes = 0;
  bool is_exact = false;       ///< as in Mappings
  std::vector<AreaUse> areas;  ///< the largest first
  std::string allocator;       ///< "glibc", "jemalloc", "tcmalloc", "mimalloc", "musl" or "unknown"
  std::optional<MallocUse> malloc;
  std::vector<NativeOwner> owners;               ///< the largest first
  std::vector<UnreferencedBlocks> unreferenced;  ///< the same
  std::uint64_t unreferenced_bytes = 0;
  std::uint64_t held_natively_bytes = 0;  ///< of the blocks that have a referrer but no owner
  std::optional<std::vector<TrackedCategory>> tracked;

  std::uint64_t bytes_of(Area area) const;
};

/// `runtime` is null for a process whose VM cannot be read.
Mappings list_mappings(const Process& process, const Runtime* runtime, unsigned jobs,
                       Findings& findings);

/// Without `graph`, owners have no paths and are not told from garbage.
NativeMemory account_native_memory(const Process& process, const Runtime* runtime,
                                   const HeapGraph* graph, unsigned jobs, Findings& findings);

/// Those of malloc, buffers, stacks and unknown mappings.
std::uint64_t bytes_outside_the_vm(const NativeMemory& native);

/// "50,000 blocks of 4,008 bytes with text". It quotes no data.
std::string describe(const UnreferencedBlocks& blocks);

}  // namespace vmcore
