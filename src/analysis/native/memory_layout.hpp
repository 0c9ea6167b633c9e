#pragma once

#include <map>

#include "analysis/native/malloc_heap.hpp"
#include "analysis/native/touched_pages.hpp"
#include "vmcore/analysis/native/native_memory.hpp"

namespace vmcore {

/// Gives every byte of the process to an area, and finds malloc's blocks on the way.
class MemoryLayout {
 public:
  /// `runtime` is null for a process whose VM cannot be read.
  MemoryLayout(const Process& process, const Runtime* runtime, unsigned jobs, Findings& findings);

  const Process& process() const { return process_; }
  TouchedPages& touched() { return touched_; }
  const TouchedPages& touched() const { return touched_; }
  /// Empty unless the allocator is glibc's.
  const MallocHeap& blocks() const { return blocks_; }
  /// Otherwise a block may be held by one that was not read.
  bool has_every_heap() const { return has_every_heap_; }
  /// In address order, without their touched bytes.
  const std::vector<Mapping>& mappings() const { return mappings_; }

  /// Touched, and not the same as in its file.
  std::uint64_t private_bytes_of(const Mapping& mapping) const;

 private:
  struct Claim {
    Address end;
    Area area;
  };

  /// Takes the parts of `range` that no area has yet.
  void claim(AddressRange range, Area area);
  std::vector<AddressRange> unclaimed(AddressRange range) const;
  /// Takes the rest of the mapping from `start`, and what is reserved behind it.
  void claim_reservation(Address start, Area area);

  void claim_files();
  void claim_other_stacks();
  void read_malloc(unsigned jobs, Findings& findings);
  void claim_what_is_reached(std::vector<Bytes> from, unsigned steps, Area area);
  void list_mappings();

  const Process& process_;
  TouchedPages touched_;
  std::map<Address, Claim> claims_;
  MallocHeap blocks_;
  bool has_every_heap_ = false;
  std::vector<Mapping> mappings_;
};

}  // namespace vmcore
