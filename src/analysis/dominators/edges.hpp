#pragma once

#include "analysis/dominators/node.hpp"
#include "base/flat_array.hpp"
#include "base/prefetch.hpp"

namespace vmcore {

/// A node of a graph of Edges, from 0.
using Vertex = std::uint32_t;

/// For each vertex a list of numbers, such as its successors. Threads fill it in two rounds: they
/// count() each entry, and after make_room() they add() each.
class Edges {
 public:
  Edges() = default;
  explicit Edges(std::uint32_t vertices) : starts_(std::size_t{vertices} + 1) {}

  void count(Vertex from, std::uint32_t entries = 1) { starts_.shared(from) += entries; }
  void make_room(unsigned jobs);
  /// Returns the place for so many entries.
  std::uint32_t* add(Vertex from, std::uint32_t entries = 1) {
    return &entries_[starts_.shared(from) -= entries];
  }
  /// Must follow the last add(), if prefetch() is to be used.
  void finish();

  std::uint32_t vertices() const { return starts_.size() - 1; }
  /// The lists, one after the other.
  std::span<const std::uint32_t> all() const { return entries_.all(); }
  std::span<const std::uint32_t> of(Vertex from) const {
    return {entries_.data() + starts_[from], entries_.data() + starts_[from + 1]};
  }

  void prefetch_start(Vertex from) const { load_early(&starts_[from]); }
  /// Where the entries lie is estimated, so that their load need not wait for that of the start.
  void prefetch(Vertex from) const {
    prefetch_start(from);
    const std::uint32_t* stretch = &milestones_[from / kStretch];
    const std::uint32_t* likely =
        entries_.data() + stretch[0] +
        std::uint64_t{stretch[1] - stretch[0]} * (from % kStretch) / kStretch;
    load_early(likely - kEntriesInLine / 2);
    load_early(likely + kEntriesInLine / 2);
  }

 private:
  static constexpr std::size_t kEntriesInLine = 64 / sizeof(std::uint32_t);
  static constexpr std::uint32_t kStretch = 128;

  FlatArray<std::uint32_t> starts_;
  FlatArray<std::uint32_t> entries_;
  FlatArray<std::uint32_t> milestones_;  // a sample of the starts, small enough to stay in cache
};

}  // namespace vmcore
