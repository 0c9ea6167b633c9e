#pragma once

#include <map>

#include "vmcore/analysis/graph/paths.hpp"

namespace vmcore {

struct RootChoice {
  std::vector<RootKind> kinds;  ///< empty for all
  bool with_weak = false;
};

struct ListedRoot {
  const Root* root = nullptr;
  PathStep object;
};

struct RootList {
  std::vector<ListedRoot> roots;  ///< the first few; threads' come first and classes last
  std::map<RootKind, std::uint64_t> counts;  ///< of all that were chosen
  std::uint64_t total = 0;
};

RootList list_roots(const HeapGraph& graph, const RootChoice& choice, std::uint64_t most);

}  // namespace vmcore
