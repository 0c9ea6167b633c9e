#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/gc/pause/gc_threads.hpp"

namespace vmcore::hotspot {

/// The tables of Parallel's full collection: its mark bitmap, and its summary of each 512 KiB of
/// the heap, which it calls a region. None of this is exported.
class ParallelCompactTables {
 public:
  static constexpr std::uint64_t kRegionBytes = 1U << 19;

  /// Throws InputError unless each is found in exactly one place among libjvm's variables.
  explicit ParallelCompactTables(const Vm& vm);

  const MarkBitmap& starts() const { return starts_; }
  /// Up to JDK 22 the last word of each live object is marked too, and no header is forwarded.
  const std::optional<MarkBitmap>& ends() const { return ends_; }

  struct Region {
    Address destination;          ///< of the live words in it
    std::uint64_t partial_bytes;  ///< of an object that starts in an earlier region
    bool is_full;                 ///< or in the dense prefix, so that its gaps are kept
    bool is_claimed;              ///< ready to be filled, being filled, or done
    bool is_completed;
    /// How far it is filled as a destination, and where those bytes are. An idle thread fills a
    /// shadow elsewhere until the region itself is free.
    Address filled_until;
    std::uint64_t shadow_offset = 0;
    bool is_being_filled = false;
  };

  Address region_start(Address address) const {
    return address - (address - heap_.begin) % kRegionBytes;
  }
  /// Throws CorruptData outside the heap.
  const Region& region_at(Address address) const;

 private:
  void find_bitmap(std::span<const Address> slots);
  void read_regions(Address data, std::span<const GcThread> threads);
  void read_filling(const GcThread& thread, std::span<const std::uint32_t> shadow_states);

  const Vm& vm_;
  AddressRange heap_;
  Address bitmap_record_;
  MarkBitmap starts_;
  std::optional<MarkBitmap> ends_;
  std::vector<Region> regions_;
};

}  // namespace vmcore::hotspot
