#pragma once

#include "analysis/dominators/dominator_tree.hpp"

namespace vmcore {

/// A suspect retains at least one part in this many of the reachable bytes.
inline constexpr std::uint64_t kSuspectParts = 20;

/// The reachable bytes, less those that were built into the program and so cannot be a leak.
std::uint64_t suspected_bytes(const HeapGraph& graph);

/// Where the dominator tree's bytes gather.
struct AccumulationPoints {
  /// Under each, the bytes spread out over many objects. None is under another.
  std::vector<Node> points;
  /// The large objects above and between those, which only pass bytes on.
  std::vector<Node> passed;
};

AccumulationPoints find_accumulation_points(const HeapGraph& graph, Findings& findings);

/// The size of a collection or the length of an array; nothing for any other object.
std::optional<std::uint64_t> entries_of(const Runtime& runtime, Address object, Findings& findings);
/// The same, with nothing for an array.
std::optional<std::uint64_t> collection_entries(const Runtime& runtime, const JavaClass& type,
                                                Address object, Findings& findings);

}  // namespace vmcore
