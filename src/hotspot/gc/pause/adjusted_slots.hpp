#pragma once

#include "hotspot/gc/pause/slot_readings.hpp"

namespace vmcore::hotspot {

/// A stretch of the heap in which one thread rewrites references from the bottom up. So the slots
/// below some address hold new addresses, and those from there on hold old ones.
struct AdjustUnit {
  AddressRange slots;
  bool follows_previous = false;  ///< it is begun only when the one before it is done
};

/// What the collector's own state tells of which references are rewritten. Slots that are in
/// neither list hold old addresses.
struct AdjustProgress {
  std::vector<AddressRange> done;
  std::vector<AdjustUnit> unknown;

  /// Adds a stretch that one thread takes as a whole, in units that are quick to read.
  void add_unknown(AddressRange slots);
};

struct AdjustedSlots {
  RangeMap slots;                ///< those that hold new addresses
  bool is_any_adjusted = false;  ///< whether any of the unknown ones proved to
  std::uint64_t doubtful = 0;    ///< references of which it cannot be told
};

/// Finds how far each unit has got. Most references lead to a live object of their type in only
/// one reading. Where objects of one shape lie in a row, both readings fit; then the right one is
/// that which leaves no live object without a referrer. `rooted` are the objects that need none,
/// and `in_use` the addresses that the collector's threads hold, both in order.
AdjustedSlots find_adjusted_slots(const Vm& stored, const HeapPlan& plan, SlotReadings& readings,
                                  const AdjustProgress& progress, std::span<const Address> rooted,
                                  std::span<const Address> in_use);

}  // namespace vmcore::hotspot
