#pragma once

#include <memory>
#include <set>

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// What a collector's load barrier does: from a stored pointer to where the object is now.
class Barrier {
 public:
  virtual ~Barrier() = default;
  virtual Address resolve(std::uint64_t pointer) const = 0;
  /// The same for a pointer that is stored in the heap, at `slot`.
  virtual Address resolve_field(std::uint64_t pointer, Address /*slot*/) const {
    return resolve(pointer);
  }
  /// The same for one that the VM keeps at `slot`, outside the heap.
  virtual Address resolve_root(std::uint64_t pointer, Address /*slot*/) const {
    return resolve(pointer);
  }
  /// Whether a word is an address in the heap with a color that the collector uses.
  virtual bool is_colored_pointer(std::uint64_t /*word*/) const { return false; }
  /// Whether some objects are being moved in a way that resolve() cannot follow.
  virtual bool objects_are_in_flux() const { return false; }
  /// Where objects are read from, if that is not the heap's reserved range.
  virtual std::optional<AddressRange> heap_view() const { return std::nullopt; }
};

/// Follows forwarding pointers in mark words, as Shenandoah and a young pause leave them. Only
/// objects in `sources` have one. A reference to one of the `lost` reads as null.
std::unique_ptr<Barrier> make_mark_forwarding_barrier(const Vm& vm, AddressRange heap,
                                                      AddressRange sources,
                                                      std::set<Address> lost = {});
std::unique_ptr<Barrier> make_z_barrier(const Vm& vm);

/// Where the object went, if `mark` says that it was copied.
constexpr Address forwardee(std::uint64_t mark) {
  constexpr std::uint64_t kForwarded = 3;
  return Address((mark & 7) == kForwarded ? mark & ~kForwarded : 0);
}

/// Decodes references to Java objects.
class References {
 public:
  explicit References(const Vm& vm);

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

/// A field of a VM structure that refers to an object: directly, or through a handle.
class RootField {
 public:
  RootField(const Capability& fields, std::string_view key)
      : member_(fields.member(key)), is_handle_(fields.type_of(key) != "oop") {}

  Member member() const { return member_; }
  /// Where the reference is stored; null for an empty handle.
  Address slot(const StructPtr& owner) const {
    return is_handle_ ? owner.pointer(member_) : owner.address_of(member_);
  }
  Address read(const References& references, const StructPtr& owner) const {
    const Address stored = slot(owner);
    return stored ? references.in_root_slot(stored) : Address();
  }

 private:
  Member member_;
  bool is_handle_;
};

}  // namespace vmcore::hotspot
