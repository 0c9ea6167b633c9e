#pragma once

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
  bool is_being_cleared(const Space& space, Address address) const;
  bool is_half_built(const Space& space, AddressRange extent) const;

  const Vm& vm_;
  const HeapPlan& plan_;
  std::vector<AllocationBuffer> busy_buffers_;
  bool any_busy_ = false;
  bool any_in_vm_ = false;
  bool any_between_buffers_ = false;
};

}  // namespace vmcore::hotspot
