#pragma once

#include <array>

#include "hotspot/gc/collectors/z_globals.hpp"

namespace vmcore::hotspot {

/// One of ZGC's maps from a heap offset to where the object there was relocated. It does not
/// throw: a damaged table becomes a finding of the VM, and its objects count as unmoved.
class ZForwardingMap {
 public:
  ZForwardingMap(const Vm& vm, Capability fields, ZGranuleMap map);

  /// Whether the granule of `offset` is being or was relocated.
  bool covers(std::uint64_t offset) const { return granule_of(offset) != nullptr; }
  /// `offset` itself if the object has not moved.
  std::uint64_t forward(std::uint64_t offset) const;
  /// Whether a page is being compacted within itself, so that its objects are in flux.
  bool is_compacting_in_place() const;

 private:
  /// Sorting a table's entries spares imitating ZGC's hash function.
  struct Moves {
    std::uint64_t start = 0;
    unsigned index_shift = 0;
    std::vector<std::uint64_t> entries;  // each an object's index, above its new offset
  };
  struct Granule {
    Address forwarding;
    Lazy<Moves> moves;
  };
  static constexpr std::uint64_t kGranulesInBlock = 512;
  using Block = std::array<Granule, kGranulesInBlock>;

  /// Null if it has no forwarding.
  const Granule* granule_of(std::uint64_t offset) const;
  std::unique_ptr<Block> read_block(std::uint64_t first) const;
  Moves read_forwarding(const StructPtr& forwarding) const;
  Moves read_page(const StructPtr& page) const;

  const Vm& vm_;
  Capability fields_;
  ZGranuleMap map_;
  std::vector<Lazy<Block>> blocks_;
};

}  // namespace vmcore::hotspot
