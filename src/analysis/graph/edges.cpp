#include "analysis/graph/edges.hpp"

#include <algorithm>

namespace vmcore {

std::uint32_t* Edges::allocate(std::size_t count) {
  // Large enough for huge pages, and for the allocator to hand it back when it is freed.
  constexpr std::size_t kSlab = 1U << 24;
  const std::scoped_lock lock(mutex_);
  if (slabs_.empty() || count > slabs_.back().size() - used_) {
    slabs_.emplace_back(std::max(count, std::min(kSlab, 4 * std::size_t{nodes_})));
    used_ = 0;
  }
  used_ += count;
  return slabs_.back().data() + used_ - count;
}

void Edges::set_page(std::size_t page, std::span<const std::uint32_t> bounds,
                     std::span<const ObjectId> targets) {
  std::uint32_t* const stored = allocate(bounds.size() + targets.size());
  size_ += targets.size();
  pages_[page] = {stored, stored + bounds.size()};
  std::ranges::copy(targets, std::ranges::copy(bounds, stored).out);
  for (std::size_t i = 0; i < kMilestonesInPage; ++i) {
    milestones_[page * kMilestonesInPage + i] =
        bounds[std::min(i * kIdsInStretch, bounds.size() - 1)];
  }
}

void Edges::clear() {
  pages_.clear();
  milestones_ = {};
  slabs_.clear();
  nodes_ = 0;
  size_ = 0;
}

}  // namespace vmcore
