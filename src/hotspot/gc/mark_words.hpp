#pragma once

#include <span>
#include <unordered_set>

#include "hotspot/vm/lock_stack.hpp"

namespace vmcore::hotspot {

/// Knows which mark words are possible.
class MarkWords {
 public:
  explicit MarkWords(const Vm& vm);

  void check(std::span<const HeapObject> objects, Findings& findings) const;

 private:
  /// Empty if nothing is wrong.
  std::string_view objection(Address object, std::uint64_t mark) const;
  std::string_view objection_to_thin_lock(Address object, std::uint64_t mark) const;
  std::string_view objection_in_pause(std::uint64_t mark) const;
  bool is_monitor_of(Address monitor, Address object) const;
  void read_lock_stacks(const LockStacks& lock_stacks);

  const Vm& vm_;
  std::uint64_t unused_bits_;  // of a mark that holds no pointer
  std::uint64_t self_forwarded_bit_ = 0;
  bool may_be_biased_;
  bool locks_are_pointers_;
  bool monitors_are_pointers_;
  Member monitor_object_;
  std::vector<AddressRange> stacks_;
  std::unordered_set<Address> on_lock_stacks_;
  std::unordered_set<Address> in_use_;  // of threads that are running
  bool locks_may_be_changing_ = false;
};

}  // namespace vmcore::hotspot
