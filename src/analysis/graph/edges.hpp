#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "analysis/graph/object_id.hpp"
#include "base/flat_array.hpp"
#include "base/prefetch.hpp"

namespace vmcore {

/// Each node's successors. kNoObject stands for a reference that leads to no object.
class Edges {
 public:
  explicit Edges(std::uint32_t nodes)
      : nodes_(nodes),
        pages_((std::size_t{nodes} + kIdsInPage - 1) / kIdsInPage),
        milestones_(pages_.size() * kMilestonesInPage) {}

  /// `bounds` starts with zero, and then has the end in `targets` of each of the page's nodes.
  /// Threads may set different pages at once.
  void set_page(std::size_t page, std::span<const std::uint32_t> bounds,
                std::span<const ObjectId> targets);
  void clear();

  std::uint32_t nodes() const { return nodes_; }
  std::uint64_t size() const { return size_; }
  std::span<const ObjectId> of(ObjectId node) const {
    const Page& page = pages_[node / kIdsInPage];
    const std::uint32_t* bounds = page.bounds + node % kIdsInPage;
    return {page.targets + bounds[0], page.targets + bounds[1]};
  }
  /// Where the targets lie is estimated, so that their load need not wait for that of the bounds.
  void prefetch(ObjectId node) const {
    const Page& page = pages_[node / kIdsInPage];
    load_early(page.bounds + node % kIdsInPage);
    const std::uint32_t* stretch = &milestones_[node / kIdsInStretch + node / kIdsInPage];
    const ObjectId* likely =
        page.targets + stretch[0] +
        std::uint64_t{stretch[1] - stretch[0]} * (node % kIdsInStretch) / kIdsInStretch;
    load_early(likely - kIdsInLine / 2);
    load_early(likely + kIdsInLine / 2);
  }

 private:
  struct Page {
    const std::uint32_t* bounds = nullptr;
    const ObjectId* targets = nullptr;
  };

  static constexpr std::size_t kIdsInLine = 64 / sizeof(ObjectId);
  static constexpr std::uint32_t kIdsInStretch = 256;
  static constexpr std::uint32_t kMilestonesInPage = kIdsInPage / kIdsInStretch + 1;

  std::uint32_t* allocate(std::size_t count);

  std::uint32_t nodes_;
  std::atomic<std::uint64_t> size_ = 0;
  std::vector<Page> pages_;
  FlatArray<std::uint32_t> milestones_;  // a sample of the bounds, small enough to stay in cache
  std::mutex mutex_;
  std::vector<FlatArray<std::uint32_t>> slabs_;
  std::size_t used_ = 0;  // of the last slab
};

}  // namespace vmcore
