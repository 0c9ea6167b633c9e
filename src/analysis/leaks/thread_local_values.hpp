#pragma once

#include "analysis/dominators/dominator_tree.hpp"

namespace vmcore {

/// What one ThreadLocal alone keeps, in all threads.
struct ThreadLocalValues {
  Address key;
  std::vector<Node> values;  ///< the largest first
  std::uint64_t bytes = 0;
};

/// The largest of those that keep at least `least_bytes`.
std::vector<ThreadLocalValues> find_large_thread_locals(const HeapGraph& graph,
                                                        std::uint64_t least_bytes);

/// The static field that holds it, as "Audit.TRAIL", or else its address.
std::string name_thread_local(const Runtime& runtime, Address key);

}  // namespace vmcore
