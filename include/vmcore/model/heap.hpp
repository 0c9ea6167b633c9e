#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vmcore/base/finding.hpp"
#include "vmcore/model/java_class.hpp"

namespace vmcore {

/// `regular` and `collection_set` are Shenandoah's, and the next three the sizes of ZGC's pages. An
/// `arraylet_leaf` holds a part of an array of OpenJ9.
enum class RegionKind {
  eden,
  survivor,
  old,
  humongous,
  humongous_continued,
  archive,
  free,
  regular,
  collection_set,
  small,
  medium,
  large,
  arraylet_leaf
};
enum class Generation { young, old, free };

/// As JSON has them.
std::string_view name_of(RegionKind kind);
std::string_view name_of(Generation generation);

struct HeapRegion {
  Address start;
  Address top;  ///< the end of the part in use
  Address end;
  RegionKind kind = RegionKind::free;
  Generation generation = Generation::free;
  std::uint64_t free_bytes = 0;  ///< below the top, on the collector's free lists

  AddressRange used() const { return {start, top}; }
  bool is_humongous() const {
    return kind == RegionKind::humongous || kind == RegionKind::humongous_continued;
  }
};

/// An object as a walk finds it.
struct HeapObject {
  Address address;
  std::uint64_t bytes = 0;
  ClassId class_id = 0;
};

/// An object as it lies in memory, be it garbage or the original of a copy.
struct StoredObject : HeapObject {
  std::uint32_t length = 0;  ///< of an array
  Address copy;              ///< where the collection in progress has copied it; else null
};

/// Receives a walk's objects in batches, from several threads at once.
class ObjectSink {
 public:
  virtual ~ObjectSink() = default;
  /// Comes before the first batch, and again if the walk starts over: forget all objects so far.
  virtual void begin(unsigned workers) = 0;
  /// A batch is in address order. One worker's calls never overlap.
  virtual void take(unsigned worker, std::span<const HeapObject> objects) = 0;
};

struct WalkCoverage {
  std::uint64_t used_bytes = 0;
  std::uint64_t skipped_bytes = 0;    ///< of those, how many could not be parsed
  std::vector<AddressRange> skipped;  ///< in address order
};

/// Why a healthy VM may look damaged at some place, having been stopped at an arbitrary instant.
struct BenignCause {
  FindingKind kind;
  std::string_view when;

  /// Makes the finding inconclusive, and says why.
  void apply(Finding& finding) const {
    finding.kind = kind;
    finding.severity = Severity::inconclusive;
    finding.message += fmt::format(", as can happen {}", when);
  }
};

inline constexpr BenignCause kDuringCollection{FindingKind::gc_in_progress, "during a collection"};
inline constexpr BenignCause kWhileAllocating{FindingKind::half_built_object,
                                              "while a thread is allocating"};

class Heap {
 public:
  virtual ~Heap() = default;

  /// In address order.
  virtual const std::vector<HeapRegion>& regions() const = 0;
  /// The same where `free_bytes` takes a walk to know.
  virtual std::vector<HeapRegion> regions_with_free_bytes() const { return regions(); }
  /// Visits every object once, on up to `jobs` threads. What it skips goes into `findings`.
  virtual WalkCoverage walk(ObjectSink& sink, unsigned jobs, Findings& findings) const = 0;
  /// The object that covers `address`, found by walking up to it.
  virtual std::optional<HeapObject> object_containing(Address address,
                                                      Findings& findings) const = 0;

  /// The class of each of `objects`, which a walk must have found.
  virtual void classes_of(std::span<const Address> objects, std::span<ClassId> classes) const = 0;
  /// Whether valid objects fill `range` exactly.
  virtual bool holds_objects(AddressRange range) const = 0;
  /// `extent` is an object or a skipped stretch; empty for damage outside the heap.
  virtual std::optional<BenignCause> benign_cause_of(AddressRange extent) const = 0;
  /// Whether objects are found from the roots, so that a walk meets no garbage.
  virtual bool is_traced() const { return false; }
  /// Whether a walk meets dead objects whose references the collector no longer keeps right.
  virtual bool has_stale_garbage() const { return false; }
  /// Where the objects lie that were built into the program, and are never collected.
  virtual AddressRange permanent_range() const { return {}; }
  /// Up to three objects that lie directly before `address`, in address order. Empty unless the
  /// heap is traced, since a walk finds them anyway.
  virtual std::vector<StoredObject> stored_before(Address /*address*/) const { return {}; }
  /// Where the collection in progress has copied the object at `original`; else that address.
  virtual Address copy_of(Address original) const { return original; }
  /// The reverse, which takes a search.
  virtual Address original_of(Address copy) const { return copy; }
  /// The array whose overrun made a collection store `target`, which is no object, in a reference.
  virtual std::optional<StoredObject> overrun_behind(Address /*target*/) const { return {}; }
};

/// The size of the regions' parts that are in use.
std::uint64_t bytes_to_walk(const Heap& heap);

/// Walks the heap with one State per thread, each a copy of `initial`, and returns them for
/// merging. `visit(state, object)` is inlined into the loop over each batch.
template <class State, class Visit>
std::vector<State> fold_objects(const Heap& heap, unsigned jobs, Findings& findings,
                                const State& initial, const Visit& visit,
                                WalkCoverage* coverage = nullptr) {
  // Aligned so that no two workers write to one cache line.
  struct alignas(64) Padded {
    State state;
  };
  struct Sink final : ObjectSink {
    Sink(const State& first, const Visit& each) : initial(first), visit(each) {}
    void begin(unsigned workers) override { states.assign(workers, {initial}); }
    void take(unsigned worker, std::span<const HeapObject> objects) override {
      State& state = states[worker].state;
      for (const HeapObject& object : objects) visit(state, object);
    }
    const State& initial;
    const Visit& visit;
    std::vector<Padded> states;
  } sink(initial, visit);

  const WalkCoverage covered = heap.walk(sink, jobs, findings);
  if (coverage != nullptr) *coverage = covered;
  std::vector<State> states;
  states.reserve(sink.states.size());
  for (Padded& padded : sink.states) states.push_back(std::move(padded.state));
  return states;
}

}  // namespace vmcore
