#pragma once

#include <array>
#include <functional>

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/gc/region_marks.hpp"
#include "hotspot/gc/walk/object_finder.hpp"

namespace vmcore::hotspot {

/// Walks part of one space on one thread, and goes on after whatever it cannot parse.
class SpaceWalker {
 public:
  using Deliver = std::function<void(std::span<const HeapObject>)>;
  /// Hears of each stretch that was skipped. It starts at the object that could not be parsed.
  using Skip = std::function<void(AddressRange)>;

  SpaceWalker(const Vm& vm, const HeapPlan& plan, const Space& space, Deliver deliver, Skip skip);

  /// Delivers the objects that start in `range`, which must begin at one. Returns where the
  /// next object starts: past the range if the last one straddles its end.
  Address walk(AddressRange range);
  /// Of the free chunks met so far.
  std::uint64_t free_bytes() const { return free_bytes_; }

 private:
  void walk_humongous();
  Address walk_marked(Address cursor, Address stop);
  Address walk_linear(Address cursor, Address stop, Address bound);
  Address scan(Address cursor, Address stop, const RegionMarks* marks = nullptr,
               std::size_t most_objects = SIZE_MAX);
  /// The careful way over one object or free chunk; null if there is none that ends by `bound`.
  Address step(Address cursor, Address bound);
  bool read_marks(std::optional<RegionMarks>& marks) const;

  Address resume_after(Address damage, Address stop, Address bound);
  Address retract_overlong_array(Address goal);

  bool is_inside_object(Address chunk, Address bound) const;
  bool last_is_array() const;
  void make_room();

  const Vm& vm_;
  const HeapPlan& plan_;
  const Space& space_;
  const ObjectDecoder& objects_;
  ObjectFinder finder_;
  Deliver deliver_;
  Skip skip_;
  std::uint64_t free_bytes_ = 0;
  std::size_t count_ = 0;
  // Small enough to stay in the first-level cache until the sink has read it.
  std::array<HeapObject, 768> batch_;
};

}  // namespace vmcore::hotspot
