#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// A heap whose spaces can be walked from bottom to top. Shares them out between threads.
class LinearHeap final : public Heap {
 public:
  LinearHeap(const Vm& vm, HeapPlan plan);

  const std::vector<HeapRegion>& regions() const override { return regions_; }
  WalkCoverage walk(ObjectSink& sink, unsigned jobs, Findings& findings) const override;
  std::optional<HeapObject> object_containing(Address address, Findings& findings) const override;

 private:
  struct Piece {
    const Space* space;
    AddressRange range;
    Address reached;
    std::uint64_t skipped_bytes = 0;
  };

  std::vector<Piece> split(unsigned jobs) const;
  Address guess_seam(const Space& space, Address near) const;
  static bool join_at_false_seams(std::vector<Piece>& pieces, bool join_all);
  void note_pause(Findings& findings) const;

  const Vm& vm_;
  HeapPlan plan_;
  std::vector<HeapRegion> regions_;
};

}  // namespace vmcore::hotspot
