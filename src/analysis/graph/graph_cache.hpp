#pragma once

#include "analysis/dominators/dominator_tree.hpp"
#include "analysis/graph/object_index.hpp"
#include "vmcore/memory/mapped_file.hpp"

namespace vmcore {

/// The index and the dominator tree of a heap without damage. They hold no contents of it.
struct GraphArrays {
  std::uint64_t used_bytes = 0;
  ObjectIndex::Arrays index;
  DominatorTree::Arrays tree;
};

struct CachedGraph {
  std::unique_ptr<const MappedFile> file;
  GraphArrays arrays;  ///< in that file
};

/// Nothing unless the user's cache has a whole and intact file for this key.
std::optional<CachedGraph> load_cached_graph(const std::string& key, unsigned jobs);

/// Makes room by deleting the files that were used longest ago. A failure costs only the cache.
void store_cached_graph(const std::string& key, const GraphArrays& arrays) noexcept;

}  // namespace vmcore
