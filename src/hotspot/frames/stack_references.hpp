#pragma once

#include "hotspot/frames/physical_frame.hpp"
#include "hotspot/frames/stack_colors.hpp"
#include "vmcore/model/frame_value.hpp"

namespace vmcore::hotspot {

/// Decodes the references on one thread's stack, which ZGC treats unlike those in the heap.
class StackReferences {
 public:
  explicit StackReferences(const Vm& vm);

  /// The same for the stack of a JavaThread.
  StackReferences of_thread(const StructPtr& thread) const;
  /// The same for one frame of that stack, or of a stack chunk.
  StackReferences of_frame(const PhysicalFrame& frame) const;
  StackReferences of_frame_at(Address sp) const;

  /// Whether a word of unknown type has the form of a reference into the heap.
  bool may_refer(std::uint64_t stored) const;
  Address from_wide(std::uint64_t stored) const;
  Address from_narrow(std::uint32_t stored) const;
  /// A constant of compiled code, which no stack watermark affects.
  Address from_code(std::uint64_t stored) const;
  /// Generational ZGC updates them lazily, and keeps their color in the machine code.
  bool can_decode_constants() const { return !is_generational_; }

  /// Has no class, rather than throwing, if no object is there.
  ObjectType type_of(Address object) const;
  /// Whether a reference may lead nowhere in a healthy process, its object being on the move.
  bool may_be_stale() const { return may_be_stale_; }

 private:
  const Vm* vm_;
  bool is_colored_;
  bool may_be_stale_;
  bool is_generational_;
  StackColors colors_;
  std::uint64_t color_ = 0;
  Address place_in_heap_;  // of a frame in a stack chunk
};

}  // namespace vmcore::hotspot
