#pragma once

#include "hotspot/gc/allocations.hpp"
#include "hotspot/gc/trace/heap_trace.hpp"

namespace vmcore::hotspot {

/// Knows where a healthy VM that was stopped at an arbitrary instant may look damaged.
class BenignCauses {
 public:
  BenignCauses(const Vm& vm, const HeapPlan& plan)
      : vm_(vm), plan_(plan), allocations_(find_allocations(vm, plan)) {}

  /// `extent` is an object, or a stretch that could not be parsed.
  std::optional<BenignCause> at(const Space& space, AddressRange extent) const;
  /// Whether a block that is allocated but not yet cleared may be full of objects of an earlier
  /// age. They can fill it so well that a walk notices nothing.
  bool may_show_stale_objects() const;

 private:
  bool is_half_built(const Space& space, AddressRange extent) const;
  /// A collector leaves only garbage in disorder. Telling takes a trace, so ask only about damage.
  bool may_be_garbage(AddressRange extent) const;
  /// Nothing refers into a block before its object is built. This takes a trace too.
  bool is_live_object(AddressRange extent) const;
  const HeapTrace& trace() const;
  Address first_stale_copy(const std::set<Address>& held) const;

  const Vm& vm_;
  const HeapPlan& plan_;
  Allocations allocations_;
  Lazy<HeapTrace> trace_;
};

}  // namespace vmcore::hotspot
