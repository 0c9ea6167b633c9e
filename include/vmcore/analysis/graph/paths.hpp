#pragma once

#include <string>
#include <vector>

#include "vmcore/analysis/heap_graph.hpp"

namespace vmcore {

/// A longer path keeps its two ends.
inline constexpr std::size_t kMostPathSteps = 1000;
inline constexpr std::uint64_t kMostPaths = 1000;

/// An object, and the reference through which it is reached or that it holds.
struct PathStep {
  Address address;
  const JavaClass* java_class = nullptr;  ///< null for a damaged object
  /// "next", "[3]", "static a.Cache.ENTRIES", or for a root "frame of thread main in a.B.run".
  std::string via;
  const JavaClass* mirrored = nullptr;  ///< the class that a java.lang.Class object stands for
  std::uint64_t skipped = 0;            ///< steps left out before this one, in a very long path
};

/// From a root to an object.
struct Path {
  const Root* root = nullptr;  ///< one of HeapGraph::roots()
  std::vector<PathStep> steps;
};

struct Paths {
  Address object;
  std::vector<Path> paths;  ///< shortest first; empty if it is not strongly reachable
  Solidity solidity = Solidity::hard;
};

/// Up to `most` strong paths to `object`: the shortest, then those that join it from elsewhere.
Paths find_paths(const HeapGraph& graph, Address object, std::uint64_t most);

struct Referrer : PathStep {
  Strength strength = Strength::strong;
};

struct Referrers {
  Address object;
  std::vector<const Root*> roots;
  std::vector<Referrer> referrers;  ///< the first few in address order, one for each reference
  std::uint64_t total = 0;          ///< of references from objects, listed or not
};

/// Who refers to `object`, reachable or not.
Referrers find_referrers(const HeapGraph& graph, Address object, std::uint64_t most);

/// "frame of thread main in a.B.run", "JNI global", "class a.B".
std::string describe(const Root& root);

}  // namespace vmcore
