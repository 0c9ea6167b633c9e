#pragma once

#include <vector>

#include "vmcore/analysis/heap_graph.hpp"

namespace vmcore {

/// The objects of one class that the objects of another group dominate. A chain of one class, such
/// as a linked list's nodes, is one group, and each java.lang.Class object is its own.
struct RetainedGroup {
  const JavaClass* java_class = nullptr;  ///< null for the top, which holds the whole heap
  const JavaClass* mirrored = nullptr;
  Address largest;  ///< the member that retains the most
  std::uint64_t objects = 0;
  std::uint64_t retained_bytes = 0;
  /// Largest first. They leave out the members' own bytes, and groups too small or deep to list.
  std::vector<RetainedGroup> groups;
};

inline constexpr unsigned kRetainedGroupDepth = 8;

/// The dominator tree by class, down to a thousandth of the strongly reachable bytes.
RetainedGroup retained_groups(const HeapGraph& graph);

}  // namespace vmcore
