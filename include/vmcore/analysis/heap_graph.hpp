#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "vmcore/base/log.hpp"
#include "vmcore/base/progress.hpp"
#include "vmcore/model/root.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore {

/// An object's reachability, named and numbered as Android's HeapSegment
/// has it. `sweep` is garbage, and `free` is space with no object.
enum class Solidity : std::uint8_t { free, hard, soft, weak, phantom, finalizable, sweep };

inline constexpr std::array<std::string_view, 7> kSolidityNames{
    "free", "hard", "soft", "weak", "phantom", "finalizable", "sweep"};
std::string_view name_of(Solidity solidity);

struct GraphOptions {
  unsigned jobs = 1;
  Progress progress = Progress::hidden;
  Log log;
  /// Must differ whenever the heap or the way to read it may. Without one, no cache is used.
  std::string cache_key;
};

class DominatorTree;
class LinkMaps;
class ObjectIndex;

/// The objects of a heap and the references between them. Each part is built on first use and
/// kept, so later questions are quick. Safe to share between threads.
class HeapGraph {
 public:
  HeapGraph(const Runtime& runtime, GraphOptions options);
  ~HeapGraph();
  HeapGraph(const HeapGraph&) = delete;
  HeapGraph& operator=(const HeapGraph&) = delete;

  const Runtime& runtime() const;
  const GraphOptions& options() const;
  /// Damage met by the parts built so far. It bears on every answer from this graph.
  const Findings& findings() const;

  /// How much of the heap its objects were found in.
  const WalkCoverage& coverage() const;
  /// Whether an object starts at `address`.
  bool has_object(Address address) const;
  /// Those that lead to an object, weak ones included.
  const std::vector<Root>& roots() const;

  /// These three throw UsageError unless an object starts at `object`.
  Solidity solidity(Address object) const;
  /// What would be freed with it. Only an object that is strongly reachable retains anything.
  std::uint64_t retained_bytes(Address object) const;
  /// The nearest object that is on every strong path to it; null if there is none.
  Address dominator(Address object) const;

  /// The solidity of each of `objects`, which a walk must have found.
  void solidities(std::span<const HeapObject> objects, std::span<Solidity> solidities) const;

  // For the analyses of this library; these types are not public.
  const ObjectIndex& index() const;
  /// The roots, with those of virtual threads that may be garbage.
  const std::vector<Root>& possible_roots() const;
  const LinkMaps& link_maps() const;
  const DominatorTree& dominator_tree() const;
  /// Null unless it is built already, or in the cache.
  const DominatorTree* dominator_tree_at_hand() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vmcore
