#pragma once

#include <array>
#include <functional>

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/gc/object_finder.hpp"

namespace vmcore::hotspot {

/// Walks part of one space on one thread, and goes on after whatever it cannot parse.
class SpaceWalker {
 public:
  using Deliver = std::function<void(std::span<const HeapObject>)>;

  SpaceWalker(const Vm& vm, const HeapPlan& plan, const Space& space, Findings& findings,
              Deliver deliver);

  /// Delivers the objects that start in `range`, which must begin at one. Returns where the
  /// next object starts: past the range if the last one straddles its end.
  Address walk(AddressRange range);
  std::uint64_t skipped_bytes() const { return skipped_; }

 private:
  Address walk_humongous();
  Address walk_marked(Address cursor, Address stop);
  Address walk_linear(Address cursor, Address stop, Address bound, const AllocationBuffer* buffer);
  Address scan(Address cursor, Address stop);
  /// The careful way over one object or free chunk; null if there is none that ends by `bound`.
  Address step(Address cursor, Address bound);
  std::uint64_t free_chunk_bytes(Address cursor) const;
  Address resume_after(Address damage, Address stop, Address bound) const;
  void report_skip(AddressRange skipped, bool may_be_half_built);
  void add(const HeapObject& object);
  void flush();

  const Vm& vm_;
  const HeapPlan& plan_;
  const Space& space_;
  const ObjectDecoder& objects_;
  Pause pause_;
  Findings& findings_;
  Deliver deliver_;
  std::uint64_t skipped_ = 0;
  std::size_t count_ = 0;
  // Small enough to stay in the first-level cache until the sink has read it.
  std::array<HeapObject, 256> batch_;
};

}  // namespace vmcore::hotspot
