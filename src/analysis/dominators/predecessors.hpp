#pragma once

#include "analysis/dominators/immediate_dominators.hpp"
#include "base/block_list.hpp"

namespace vmcore {

/// The edges that are not in the depth-first tree, by the orders of their ends. They are written
/// and read in sequence: a band of targets is small enough to be sorted within the CPU's cache.
class Predecessors {
 public:
  static constexpr Order kBandSize = 1U << 16;

  explicit Predecessors(std::uint32_t vertices) : bands_(vertices / kBandSize + 1) {}

  void add(Order from, Order to) {
    Band& band = bands_[to / kBandSize];
    if (band.next == band.end) [[unlikely]]
      extend(band);
    *band.next++ = {from, static_cast<std::uint16_t>(to)};
  }

  /// The sources of one band's edges, for each target from the last to the first.
  struct Sorted {
    FlatArray<Order> sources;
    /// By the target's place in the band: where its sources end.
    std::vector<std::uint32_t> ends;
  };
  /// Reuses the memory of `sorted`. Returns how many sources it has.
  std::size_t sort_band(std::size_t band, Sorted& sorted) const;

 private:
  struct [[gnu::packed]] Edge {
    Order from;
    std::uint16_t to;
  };
  struct Band {
    Edge* next = nullptr;
    Edge* end = nullptr;
    std::vector<std::span<Edge>> blocks;
  };

  void extend(Band& band);

  std::vector<Band> bands_;
  BlockList<Edge> storage_;
};

}  // namespace vmcore
