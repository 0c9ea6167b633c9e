#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Knows where a healthy VM that was stopped at an arbitrary instant may look damaged.
class Excuses {
 public:
  Excuses(const Vm& vm, const HeapPlan& plan);

  std::optional<Excuse> at(const Space& space, Address address) const;

 private:
  bool is_being_cleared(const Space& space, Address address) const;

  const Vm& vm_;
  const HeapPlan& plan_;
  bool may_be_allocating_ = false;  // outside any allocation buffer
  std::vector<AddressRange> busy_buffers_;
};

}  // namespace vmcore::hotspot
