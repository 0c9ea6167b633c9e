#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "model/object_starts.hpp"
#include "model/type_rules.hpp"
#include "vmcore/analysis/verify.hpp"
#include "vmcore/base/lazy.hpp"

namespace vmcore {

/// A reference to be judged.
struct Reference {
  std::string_view check;
  Address holder;  ///< null if it is held outside the heap
  Address slot;
  Address target;
  TypeId expected = TypeRules::kAnyObject;
  std::string place;  ///< what holds it, in words, unless that is plain from `holder`
};

enum class Flaw { misaligned, outside_heap, no_object, wrong_type };

struct BadReference : Reference {
  Flaw flaw;
};

/// A stretch of the heap that the walk could not parse.
struct UnparsedRange {
  AddressRange range;
  std::uint64_t references = 0;  ///< into it
  bool start_is_referenced = false;
};

/// What the checks share and what they find, before it is made into defects.
class Evidence {
 public:
  Evidence(const Runtime& examined, unsigned threads)
      : runtime(examined), jobs(threads), types(examined) {}

  /// Records the reference if it is wrong. Safe to call from several threads.
  void judge(Reference reference);
  /// Files each finding under `check`.
  void add(std::string_view check, const Findings& findings);
  /// The unparsed range that holds `address`, if there is one.
  UnparsedRange* unparsed_at(Address address);

  /// Null if there is none. For one thread only.
  Address start_at_or_before(Address address);

  const Runtime& runtime;
  const unsigned jobs;
  TypeRules types;

  // Filled in by the check of objects. `heap` stays null if it cannot be walked.
  const Heap* heap = nullptr;
  ObjectStarts starts;
  std::vector<UnparsedRange> unparsed;  ///< in address order

  std::vector<BadReference> suspects;
  std::vector<Defect> defects;
  bool overflowed = false;

 private:
  std::optional<Flaw> flaw_of(const Reference& reference);
  bool is_stale_garbage(Address holder);

  std::mutex mutex_;
  Lazy<ObjectStarts> reachable_;
  // From an object's start to how far no other follows, so that a huge array is searched once.
  std::map<Address, Address> searched_;
};

// Each returns how many things it examined.
std::uint64_t check_objects(Evidence& evidence);
std::uint64_t check_references(Evidence& evidence);
std::uint64_t check_classes(Evidence& evidence);
std::uint64_t check_threads(Evidence& evidence);
std::uint64_t check_handles(Evidence& evidence);
std::uint64_t check_malloc(Evidence& evidence);

}  // namespace vmcore
