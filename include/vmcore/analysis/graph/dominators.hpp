#pragma once

#include <vector>

#include "vmcore/analysis/heap_graph.hpp"

namespace vmcore {

struct Retainer {
  Address address;
  const JavaClass* java_class = nullptr;
  std::uint64_t bytes = 0;
  std::uint64_t retained_bytes = 0;
  const JavaClass* mirrored = nullptr;  ///< the class that a java.lang.Class object stands for
};

/// Some objects of the dominator tree.
struct Retainers {
  std::vector<Retainer> objects;  ///< the largest, by retained bytes
  std::uint64_t total = 0;        ///< how many there are, listed or not
  /// What all of them retain, with nothing counted twice.
  std::uint64_t retained_bytes = 0;
  std::uint64_t reachable_bytes = 0;  ///< of the whole heap, strongly
};

/// The objects that `parent` dominates directly, or the top level if it is null.
Retainers dominated_by(const HeapGraph& graph, Address parent, std::uint64_t most);
/// The strongly reachable instances of these classes.
Retainers retained_by_instances(const HeapGraph& graph, std::span<const JavaClass* const> classes,
                                std::uint64_t most);

}  // namespace vmcore
