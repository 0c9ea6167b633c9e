#pragma once

#include <vector>

#include "vmcore/analysis/heap_graph.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore {

struct Tally {
  std::uint64_t instances = 0;
  std::uint64_t bytes = 0;
};

struct HistogramRow : Tally {
  const JavaClass* java_class = nullptr;
};

struct Histogram {
  std::vector<HistogramRow> rows;  ///< by bytes, descending
  Tally total;
  WalkCoverage coverage;
  std::string_view method = "walk";
};

/// Counts every object in the heap, reachable or not.
Histogram histogram(const Runtime& runtime, unsigned jobs, Findings& findings);
/// Counts the objects that have one of these solidities.
Histogram histogram(const HeapGraph& graph, std::span<const Solidity> solidities);

}  // namespace vmcore
