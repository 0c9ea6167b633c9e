#pragma once

#include <unordered_map>

#include "hotspot/gc/pause/slot_readings.hpp"

namespace vmcore::hotspot {

/// Which of the references outside the heap a full collection has rewritten.
struct AdjustedRoots {
  bool are_new = false;  ///< what holds for a pointer that is not listed, if both readings fit
  std::unordered_map<Address, Address> objects;  ///< by the pointer as it is stored
  std::unordered_map<Address, Address> by_slot;  ///< those that differ from that
  std::uint64_t doubtful = 0;
};

/// The roots as they are stored, each in both readings.
class StoredRoots {
 public:
  StoredRoots(const Vm& stored, SlotReadings& readings);

  /// Every object that one of them may refer to, in order.
  std::vector<Address> possible_objects() const;

  /// The roots of one thread or storage are rewritten together. `are_probably_new` decides where
  /// no root at all shows it.
  AdjustedRoots decide(bool are_probably_new) const;

 private:
  struct Entry {
    Address pointer;
    Readings readings;
    std::string group;
    bool is_exact = false;
    Address slot = Address();  // null unless it is read as a root's slot
  };

  std::vector<Entry> entries_;
};

}  // namespace vmcore::hotspot
