#pragma once

#include <map>

#include "vmcore/analysis/classes.hpp"
#include "vmcore/model/thread.hpp"

// The answers that only jhsdb's command lines ask for.
namespace vmcore {

class HeapGraph;

/// The java.util.concurrent locks that are held, by the Thread object that holds them.
using OwnedSynchronizers = std::multimap<Address, HeapObject>;
OwnedSynchronizers owned_synchronizers(const Runtime& runtime, unsigned jobs, Findings& findings);

struct PendingFinalizers {
  std::int64_t count = 0;                                           ///< as the queue itself says
  std::vector<std::pair<const JavaClass*, std::uint64_t>> classes;  ///< the most frequent first
};

PendingFinalizers pending_finalizers(const Runtime& runtime, Findings& findings);

struct LoaderStatistics : LoaderRow {
  std::uint64_t metadata_bytes = 0;
  bool is_alive = true;
};

/// Here `classes` leaves out arrays. Without a graph every loader counts as alive.
std::vector<LoaderStatistics> loader_statistics(const Runtime& runtime, const HeapGraph* graph,
                                                Findings& findings);

}  // namespace vmcore
