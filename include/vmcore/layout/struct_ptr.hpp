#pragma once

#include <string>

#include "vmcore/memory/address_space.hpp"

namespace vmcore {

/// An instance field of a VM type, resolved: where it is and how wide.
struct Member {
  std::uint64_t offset = 0;
  unsigned width = kWord;
  bool is_signed = false;
};

/// Points at one of the VM's own structures in the dump. Reads throw CorruptData.
class StructPtr {
 public:
  StructPtr(const AddressSpace& memory, Address address) : memory_(&memory), address_(address) {}

  const AddressSpace& memory() const { return *memory_; }
  Address address() const { return address_; }
  explicit operator bool() const { return static_cast<bool>(address_); }

  Address address_of(Member member) const { return address_ + member.offset; }
  Address pointer(Member member) const { return memory_->pointer(address_of(member)); }
  std::int64_t integer(Member member) const {
    return memory_->integer(address_of(member), member.width, member.is_signed);
  }
  std::string c_string(Member member) const { return memory_->c_string(pointer(member)); }

  /// The structure that `member` points to.
  StructPtr follow(Member member) const { return {*memory_, pointer(member)}; }
  /// The structure that `member` is.
  StructPtr embedded(Member member) const { return {*memory_, address_of(member)}; }
  /// The structure that element `index` of this array of pointers points to.
  StructPtr follow_element(std::uint64_t index) const { return follow({index * kWord}); }

 private:
  const AddressSpace* memory_;
  Address address_;
};

}  // namespace vmcore
