#pragma once

#include <set>

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"
#include "hotspot/vm/thread_list.hpp"

namespace vmcore::hotspot {

/// The threads that may be half-way through allocating or locking an object.
std::vector<ThreadRecord> busy_threads(const Vm& vm);

/// Knows where a healthy VM that was stopped at an arbitrary instant may look damaged.
class Excuses {
 public:
  Excuses(const Vm& vm, const HeapPlan& plan);

  /// `extent` is an object, or a stretch that could not be parsed.
  std::optional<Excuse> at(const Space& space, AddressRange extent) const;

 private:
  const AllocationBuffer* buffer_holding(Address address) const;
  void find_granted_blocks(const std::vector<Address>& words);
  bool is_half_built(const Space& space, AddressRange extent) const;

  const Vm& vm_;
  const HeapPlan& plan_;
  std::set<Address> busy_;
  // The heap addresses at which a busy thread may be building an object.
  std::set<Address> held_in_buffers_;
  std::set<Address> held_elsewhere_;
  std::vector<AddressRange> granted_;
  bool any_in_vm_ = false;
  bool lacks_registers_ = false;
};

}  // namespace vmcore::hotspot
