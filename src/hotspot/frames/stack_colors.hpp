#pragma once

#include <array>

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Generational ZGC keeps a stack's references uncolored, and updates them a few frames at a time
/// after each relocation. This says which color those of each frame would have.
class StackColors {
 public:
  /// Without any: every reference is taken to be up to date.
  StackColors() = default;

  static StackColors of_thread(const Vm& vm, const Capability& fields, const StructPtr& thread);
  /// `data` is what the collector keeps after a stack chunk's stack.
  static StackColors of_chunk(const Vm& vm, Address data);

  /// Of the frame with this stack pointer; for null, of the thread's handles. Zero if not known.
  std::uint64_t at(Address sp) const;

 private:
  struct Stretch {
    std::uint64_t color = 0;
    Address last_sp;  // null if it goes on to the oldest frame
  };

  // From the newest frames outward. The VM remembers three earlier colors at most.
  std::array<Stretch, 4> stretches_{};
};

}  // namespace vmcore::hotspot
