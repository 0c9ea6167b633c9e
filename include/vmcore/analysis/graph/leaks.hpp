#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vmcore/analysis/graph/dominators.hpp"
#include "vmcore/analysis/graph/paths.hpp"
#include "vmcore/analysis/histogram.hpp"

namespace vmcore {

/// An accumulation point: one object that retains much memory, or a large group of objects of one
/// class.
struct Suspect : Retainer {
  /// Above one for a group. Then `address` and `path` are those of its largest member, and
  /// `retained_bytes` is that of all.
  std::uint64_t instances = 1;
  double share = 0;                      ///< from 0 to 1, of what is hard or in a suspect
  std::optional<std::uint64_t> entries;  ///< of a collection or array
  std::vector<HistogramRow> contents;    ///< the classes that take the most of what it retains
  Path path;
  /// "static field Cache.ENTRIES holds a HashMap of 5,000,000 entries, 81% of the reachable heap"
  std::string description;
  /// If not hard, the suspect is all that has this solidity, named by its commonest referent class,
  /// and has no path.
  Solidity solidity = Solidity::hard;
  /// A ThreadLocal, if the suspect is its values in `instances` threads.
  Address thread_local_key;
};

struct DuplicateString {
  std::string text;
  std::uint64_t copies = 0;
  std::uint64_t wasted_bytes = 0;
  Address example;
  std::uint64_t length = 0;  ///< in characters, of which `text` may be only the first
};

struct DuplicateStrings {
  std::vector<DuplicateString> worst;
  std::uint64_t wasted_bytes = 0;  ///< by all, listed or not
};

/// The native memory of direct buffers that own theirs.
struct DirectBuffers {
  std::uint64_t count = 0;
  std::uint64_t native_bytes = 0;
  std::uint64_t unreachable_bytes = 0;  ///< of those, what the next collection may free
};

struct Leaks {
  std::uint64_t reachable_bytes = 0;
  std::vector<Suspect> suspects;  ///< largest first
  DuplicateStrings duplicate_strings;
  DirectBuffers direct_buffers;
};

std::vector<Suspect> find_suspects(const HeapGraph& graph, Findings& findings);
Leaks find_leaks(const HeapGraph& graph, Findings& findings);

}  // namespace vmcore
