#pragma once

#include "openj9/heap/space_walker.hpp"

namespace vmcore::openj9 {

/// The heap under any GC policy, as its regions hold it, garbage included.
class WalkedHeap final : public Heap {
 public:
  explicit WalkedHeap(const Vm& vm);

  const HeapPlan& plan() const { return plan_; }
  const SizeTable& sizes() const { return sizes_; }

  const std::vector<HeapRegion>& regions() const override { return regions_; }
  std::vector<HeapRegion> regions_with_free_bytes() const override;
  WalkCoverage walk(ObjectSink& sink, unsigned jobs, Findings& findings) const override;
  std::optional<HeapObject> object_containing(Address address, Findings& findings) const override;
  void classes_of(std::span<const Address> objects, std::span<ClassId> classes) const override;
  bool holds_objects(AddressRange range) const override;
  std::optional<BenignCause> benign_cause_of(AddressRange extent) const override;
  bool has_stale_garbage() const override { return true; }
  Address copy_of(Address original) const override;

 private:
  Finding explain_skip(AddressRange skipped) const;

  const Vm& vm_;
  HeapPlan plan_;
  SizeTable sizes_;
  BlockReader blocks_;
  std::vector<HeapRegion> regions_;
};

}  // namespace vmcore::openj9
