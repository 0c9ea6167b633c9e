#pragma once

#include "hotspot/frames/stack_walker.hpp"
#include "vmcore/model/frame.hpp"

namespace vmcore::hotspot {

/// What is needed to read values, resolved once.
struct ValueLayout {
  explicit ValueLayout(const Capability& fields);

  // The types of a location in compiled code.
  std::uint64_t dead;
  std::uint64_t wide_reference;
  std::uint64_t narrow_reference;
  std::uint64_t int64;
  std::uint64_t float64;

  Address register_names;
  std::uint64_t monitor_bytes;
  Member monitor_object;
};

/// One physical frame, with all that reading its values takes.
struct FrameContext {
  StackWalker& walker;
  const ValueLayout& layout;
  const StackReferences& references;
  const PhysicalFrame& frame;
  const PhysicalFrame* callee;  ///< null for the newest frame

  const AddressSpace& memory() const { return walker.vm().memory(); }
  /// Sets `value` from the bits of a slot or register. `narrow` is for a reference.
  void set(FrameValue& value, JavaKind kind, std::uint64_t stored, bool narrow = false) const;
  /// Sets `value` to a reference that is already decoded.
  void set_reference(FrameValue& value, Address object) const;
};

constexpr bool takes_two_slots(JavaKind kind) {
  return kind == JavaKind::int64 || kind == JavaKind::float64;
}

}  // namespace vmcore::hotspot
