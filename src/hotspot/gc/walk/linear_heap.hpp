#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/gc/misread_mark.hpp"
#include "hotspot/gc/walk/benign_causes.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// A heap whose spaces can be walked from bottom to top. Shares them out between threads.
class LinearHeap final : public Heap {
 public:
  LinearHeap(const Vm& vm, HeapPlan plan) : vm_(vm), plan_(std::move(plan)) {}

  const std::vector<HeapRegion>& regions() const override;
  WalkCoverage walk(ObjectSink& sink, unsigned jobs, Findings& findings) const override;
  std::optional<HeapObject> object_containing(Address address, Findings& findings) const override;
  void classes_of(std::span<const Address> objects, std::span<ClassId> classes) const override;
  bool holds_objects(AddressRange range) const override;
  std::optional<BenignCause> benign_cause_of(AddressRange extent) const override;
  std::optional<StoredObject> overrun_behind(Address target) const override {
    return find_array_before_misread_mark(vm_, target);
  }

  /// Whether a walk could count dead objects in a block that its thread has yet to clear, as when a
  /// pause has just allocated for the thread that asked for it.
  bool may_show_stale_objects() const;

 private:
  const Space* space_of(Address address) const;
  Finding explain_skip(AddressRange skipped) const;

  const Vm& vm_;
  HeapPlan plan_;
  Lazy<std::vector<HeapRegion>> regions_;
  Lazy<BenignCauses> benign_causes_;
};

}  // namespace vmcore::hotspot
