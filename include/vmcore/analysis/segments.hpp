#pragma once

#include <array>
#include <functional>
#include <vector>

#include "vmcore/analysis/heap_graph.hpp"

namespace vmcore {

/// Named and numbered as Android's HeapSegment has it. An array goes by the size of its elements.
/// `unknown` is the garbage of a traced heap, in which only reachable objects can be told apart.
enum class ElementKind : std::uint8_t {
  object,
  class_object,
  array_1,
  array_2,
  array_4,
  array_8,
  unknown
};

inline constexpr std::array<std::string_view, 7> kElementKindNames{
    "object", "class_object", "array_1", "array_2", "array_4", "array_8", "unknown"};

/// An object, or a stretch without one.
struct HeapElement {
  AddressRange range;
  Solidity solidity = Solidity::free;
  ElementKind kind = ElementKind::object;
};

struct SegmentTally {
  std::uint64_t objects = 0;
  std::uint64_t bytes = 0;
};

/// One of the equal parts that a map divides the heap's regions into.
struct MapCell {
  Address start;
  std::array<std::uint64_t, kSolidityNames.size()> bytes{};  ///< by Solidity
  std::uint64_t unreadable_bytes = 0;
};

struct HeapSegments {
  Address base;  ///< where the first region starts
  std::uint64_t capacity_bytes = 0;
  std::array<SegmentTally, kSolidityNames.size()> by_solidity;
  std::array<SegmentTally, kElementKindNames.size()> by_kind;
  std::vector<AddressRange> unreadable;  ///< damaged, or not in the core
  std::uint64_t unreadable_bytes = 0;

  std::uint64_t free_runs = 0;
  std::uint64_t largest_free_bytes = 0;

  std::uint64_t cell_bytes = 0;
  std::vector<MapCell> map;

  const SegmentTally& of(Solidity solidity) const {
    return by_solidity[static_cast<std::size_t>(solidity)];
  }
  /// The share of the free space that lies outside its largest run.
  double fragmentation() const;
};

using ElementVisitor = std::function<void(std::span<const HeapElement>)>;

/// Accounts for every byte of the heap's regions, with a map of up to `most_cells`. `visit` gets
/// the elements in address order, in batches; what is unreadable is a gap between them.
HeapSegments heap_segments(const HeapGraph& graph, std::uint64_t most_cells,
                           const ElementVisitor& visit = {});

}  // namespace vmcore
