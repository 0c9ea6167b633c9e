#include "analysis/dominators/predecessors.hpp"

#include <numeric>

namespace vmcore {

void Predecessors::extend(Band& band) {
  constexpr std::size_t kEdgesInBlock = 4096;
  const std::span<Edge> block = band.blocks.emplace_back(storage_.allocate(kEdgesInBlock));
  band.next = block.data();
  band.end = block.data() + block.size();
}

std::size_t Predecessors::sort_band(std::size_t band, Sorted& sorted) const {
  const Band& chosen = bands_[band];
  const auto for_each_edge = [&](const auto& visit) {
    for (const std::span<Edge>& block : chosen.blocks) {
      const Edge* end = &block == &chosen.blocks.back() ? chosen.next : block.data() + block.size();
      for (const Edge* edge = block.data(); edge != end; ++edge) visit(*edge);
    }
  };
  std::vector<std::uint32_t>& ends = sorted.ends;
  ends.assign(kBandSize, 0);
  for_each_edge([&](const Edge& edge) { ++ends[edge.to]; });
  const std::size_t count = std::accumulate(ends.begin(), ends.end(), std::size_t{0});
  std::exclusive_scan(ends.rbegin(), ends.rend(), ends.rbegin(), 0U);
  if (count > sorted.sources.size()) sorted.sources = FlatArray<Order>(2 * count);
  for_each_edge([&](const Edge& edge) { sorted.sources[ends[edge.to]++] = edge.from; });
  return count;
}

}  // namespace vmcore
