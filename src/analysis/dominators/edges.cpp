#include "analysis/dominators/edges.hpp"

#include <numeric>

namespace vmcore {

void Edges::make_room(unsigned jobs) {
  // Each start is first its list's end, and comes down as entries are added.
  std::uint32_t* const starts = starts_.data();
  std::partial_sum(starts, starts + starts_.size(), starts);
  entries_ = FlatArray<std::uint32_t>(starts[vertices()], jobs);
}

void Edges::finish() {
  milestones_ = FlatArray<std::uint32_t>(vertices() / kStretch + 2);
  for (std::size_t i = 0; i < milestones_.size(); ++i)
    milestones_[i] = starts_[std::min<std::size_t>(i * kStretch, vertices())];
}

}  // namespace vmcore
