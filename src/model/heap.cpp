#include "vmcore/model/heap.hpp"

#include <array>

namespace vmcore {

std::string_view name_of(RegionKind kind) {
  constexpr std::array kNames{
      "eden",    "survivor", "old",          "humongous",      "humongous_continued",
      "archive", "free",     "regular",      "collection_set", "small",
      "medium",  "large",    "arraylet_leaf"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Generation generation) {
  constexpr std::array kNames{"young", "old", "free"};
  return kNames.at(static_cast<std::size_t>(generation));
}

std::uint64_t bytes_to_walk(const Heap& heap) {
  std::uint64_t bytes = 0;
  for (const HeapRegion& region : heap.regions()) bytes += region.used().size();
  return bytes;
}

}  // namespace vmcore
