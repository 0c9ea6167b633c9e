#pragma once

#include "native_image/heap/chunk_walker.hpp"
#include "native_image/heap/heap_plan.hpp"

namespace vmcore::native_image {

/// The image heap and the collected heap, which are both walked chunk by chunk.
class ChunkedHeap final : public Heap {
 public:
  explicit ChunkedHeap(const Vm& vm);

  const std::vector<HeapRegion>& regions() const override { return regions_; }
  WalkCoverage walk(ObjectSink& sink, unsigned jobs, Findings& findings) const override;
  std::optional<HeapObject> object_containing(Address address, Findings& findings) const override;
  void classes_of(std::span<const Address> objects, std::span<ClassId> classes) const override;
  bool holds_objects(AddressRange range) const override;
  std::optional<BenignCause> benign_cause_of(AddressRange extent) const override;
  Address copy_of(Address original) const override { return vm_.resolve(original, Address()); }
  AddressRange permanent_range() const override { return vm_.image_heap().range(); }

  const Chunk* chunk_at(Address address) const;

 private:
  Finding explain_skip(AddressRange skipped) const;

  const Vm& vm_;
  HeapPlan plan_;
  std::vector<HeapRegion> regions_;
};

}  // namespace vmcore::native_image
