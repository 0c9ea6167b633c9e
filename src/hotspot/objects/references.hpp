#pragma once

#include <memory>

#include "hotspot/objects/barrier.hpp"
#include "hotspot/vm/root_field.hpp"

namespace vmcore::hotspot {

/// Decodes references to Java objects.
class References {
 public:
  /// `open_barrier` is the collector's, and gives null where references are plain addresses.
  /// `of_pause`, unless null, takes its place.
  References(const Vm& vm, OpenBarrier open_barrier, const Barrier* of_pause);

  /// The size of a reference in a field or element: 4 or 8.
  unsigned width() const { return is_narrow_ ? 4 : 8; }
  std::uint64_t base() const { return base_; }
  unsigned shift() const { return shift_; }
  AddressRange heap_range() const { return heap_; }
  bool has_barrier() const { return barrier_ != nullptr; }
  bool objects_are_in_flux() const {
    return barrier_ != nullptr && barrier_->objects_are_in_flux();
  }
  bool is_colored_pointer(std::uint64_t word) const {
    return barrier_ != nullptr && barrier_->is_colored_pointer(word);
  }

  // `slot` is where the reference is stored, if that is in the heap.
  Address from_narrow(std::uint32_t narrow, Address slot = Address()) const {
    return narrow == 0 ? Address() : from_wide(base_ + (std::uint64_t{narrow} << shift_), slot);
  }
  Address from_wide(std::uint64_t pointer, Address slot = Address()) const {
    if (barrier_ == nullptr || pointer == 0) return Address(pointer);
    return slot ? barrier_->resolve_field(pointer, slot) : barrier_->resolve(pointer);
  }

  Address in_heap_slot(Address slot) const;
  /// A slot outside the heap, which is always full width.
  Address in_root_slot(Address slot) const {
    const auto pointer = memory_.read<std::uint64_t>(slot);
    return barrier_ != nullptr && pointer != 0 ? barrier_->resolve_root(pointer, slot)
                                               : Address(pointer);
  }

 private:
  const AddressSpace& memory_;
  bool is_narrow_;
  std::uint64_t base_ = 0;
  unsigned shift_ = 0;
  AddressRange heap_;
  std::unique_ptr<Barrier> own_barrier_;
  const Barrier* barrier_ = nullptr;  // that one, or a pause's
};

}  // namespace vmcore::hotspot
