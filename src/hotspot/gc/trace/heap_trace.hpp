#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <set>

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/gc/trace/stored_walk.hpp"
#include "hotspot/gc/trace/used_ranges.hpp"
#include "hotspot/vm.hpp"
#include "model/link_scanner.hpp"
#include "model/object_starts.hpp"

namespace vmcore::hotspot {

/// The objects that can be reached from the roots. Each has a valid header, lies in a used range
/// and overlaps no other.
class HeapTrace {
 public:
  HeapTrace(const Vm& vm, const HeapPlan& plan, unsigned jobs);

  /// Whether the tops of the spaces are out of date, so that objects may lie anywhere.
  static bool ignores_tops(const Vm& vm);

  const ObjectStarts& starts() const { return starts_; }
  const UsedRanges& ranges() const { return ranges_; }
  const Findings& findings() const { return findings_; }
  /// From each damaged object to the next sound one, in address order.
  const std::vector<AddressRange>& skipped() const { return skipped_; }

  /// The ranges in pieces that one thread takes at a time.
  std::vector<AddressRange> stripes() const;
  /// Calls `take(worker, objects)` with all objects, each batch in address order.
  void list(unsigned workers,
            const std::function<void(unsigned, std::span<const HeapObject>)>& take) const;
  std::optional<HeapObject> object_containing(Address address) const;
  /// Why the object at `address`, or a reference that it holds, may be wrong in a healthy VM.
  std::optional<BenignCause> benign_cause_of(Address address) const;
  /// Whether strong and exact references lead to `address`, be the object there sound or not.
  bool surely_reaches(Address address) const;
  /// The objects from the last sound one before `address` up to there.
  StoredWalk walk_up_to(Address address) const;

 private:
  struct Seeds {
    std::vector<Address> firm;
    std::vector<Address> doubtful;
  };
  /// What refers to a place where the trace found no object.
  struct Referrer {
    Address slot;
    std::string description;
    std::optional<BenignCause> benign_cause;
  };

  // In heap_trace.cpp.
  Seeds gather_seeds() const;
  void trace(const Seeds& seeds, unsigned jobs);
  std::size_t claim(std::span<Address> targets, bool is_doubtful);
  bool is_possible(const HeapObject& object, AddressRange& last_range) const;
  /// Returns whether there were any.
  bool remove_overlaps(unsigned jobs);

  // In trace_damage.cpp.
  void explain_gaps();
  void explain_roots();
  void explain_links(const HeapObject& holder, LinkScanner& scanner);
  void explain(Address target, const std::function<Referrer()>& referrer);
  void report_bad_reference(Address target, const Referrer& from);
  /// Garbage is not traced, so a reference into the middle of some looks like one to a bad header.
  void find_references_into_garbage();
  void report_damaged_objects();

  const Vm& vm_;
  const HeapPlan& plan_;
  std::vector<HeapRegion> searched_;
  UsedRanges ranges_;
  Findings findings_;
  Findings unreadable_links_;
  LinkMaps maps_;
  std::vector<Root> roots_;
  ObjectStarts starts_;
  /// Those that only conservative or weak references lead to, and so may be garbage.
  ObjectStarts doubtful_;
  std::set<Address> overlapping_;
  std::atomic<bool> has_gaps_ = false;
  bool is_busy_ = false;

  std::map<Address, Referrer> damaged_;
  std::set<Address> marked_by_mistake_;
  std::uint64_t explained_ = 0;
  std::vector<AddressRange> skipped_;
};

}  // namespace vmcore::hotspot
