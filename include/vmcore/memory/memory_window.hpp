#pragma once

#include "vmcore/memory/address_space.hpp"

namespace vmcore {

/// One thread's quick way into an AddressSpace: it remembers the last segment that it used.
class MemoryWindow {
 public:
  explicit MemoryWindow(const AddressSpace& memory) : memory_(&memory) {}

  /// Null unless these bytes lie together in the mapped file.
  const std::uint8_t* find(Address address, std::uint64_t size) {
    if (!holds(address, size)) [[unlikely]] {
      const Segment* segment = memory_->segment_at(address);
      start_ = segment != nullptr ? segment->range.begin : address;
      bytes_ = memory_->view(start_);
      if (!holds(address, size)) return nullptr;
    }
    return bytes_.data() + (address - start_);
  }

 private:
  bool holds(Address address, std::uint64_t size) const {
    return address - start_ < bytes_.size() && size <= bytes_.size() - (address - start_);
  }

  const AddressSpace* memory_;
  Address start_;
  Bytes bytes_;
};

}  // namespace vmcore
