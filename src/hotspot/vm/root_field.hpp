#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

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
  Address read(const Vm& vm, const StructPtr& owner) const {
    const Address stored = slot(owner);
    return stored ? vm.in_root_slot(stored) : Address();
  }

 private:
  Member member_;
  bool is_handle_;
};

}  // namespace vmcore::hotspot
