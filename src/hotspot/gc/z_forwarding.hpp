#pragma once

#include <mutex>
#include <unordered_map>

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// One of ZGC's maps from a heap offset to where the object there was relocated.
class ZForwardingMap {
 public:
  /// `map` is an array with a pointer for each granule of the heap.
  ZForwardingMap(const Vm& vm, const Capability& fields, Address map, std::uint64_t granules);

  /// Whether the granule of `offset` is being or was relocated.
  bool covers(std::uint64_t offset) const { return static_cast<bool>(entry_for(offset)); }
  /// `offset` itself if the object has not moved.
  std::uint64_t forward(std::uint64_t offset) const;

  static constexpr unsigned kGranuleShift = 21;

 private:
  using Moves = std::unordered_map<std::uint64_t, std::uint64_t>;

  StructPtr entry_for(std::uint64_t offset) const;
  Moves read_forwarding(const StructPtr& forwarding) const;
  Moves read_page(const StructPtr& page) const;

  Capability fields_;
  StructPtr map_;
  std::uint64_t granules_;
  // Reading a table whole spares imitating ZGC's hash function.
  mutable std::mutex mutex_;
  mutable std::unordered_map<Address, Moves> tables_;
};

}  // namespace vmcore::hotspot
