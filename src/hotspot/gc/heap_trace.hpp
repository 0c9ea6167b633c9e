#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <set>

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/gc/used_ranges.hpp"
#include "hotspot/vm.hpp"
#include "model/link_scanner.hpp"
#include "model/object_starts.hpp"

namespace vmcore::hotspot {

/// The objects that can be reached from the roots. Each has a valid header, lies in a used range
/// and overlaps no other.
class HeapTrace {
 public:
  HeapTrace(const Vm& vm, const HeapPlan& plan, const std::vector<HeapRegion>& regions,
            unsigned jobs);

  const ObjectStarts& starts() const { return starts_; }
  const UsedRanges& ranges() const { return ranges_; }
  const Findings& findings() const { return findings_; }
  /// From each damaged object to the next sound one, in address order.
  const std::vector<AddressRange>& skipped() const { return skipped_; }

  /// Calls `take(worker, objects)` with all objects, each batch in address order.
  void list(unsigned workers,
            const std::function<void(unsigned, std::span<const HeapObject>)>& take) const;
  std::optional<HeapObject> object_containing(Address address) const;
  /// Why the object at `address`, or a reference that it holds, may be wrong in a healthy VM.
  std::optional<Excuse> excuse_for(Address address) const;

 private:
  struct Seeds {
    std::vector<Address> firm;
    std::vector<Address> doubtful;
  };
  /// What refers to a place where the trace found no object.
  struct Referrer {
    Address slot;
    std::string description;
    std::optional<Excuse> excuse;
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
  void report_damaged_objects();

  const Vm& vm_;
  const HeapPlan& plan_;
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
  std::uint64_t explained_ = 0;
  std::vector<AddressRange> skipped_;
};

}  // namespace vmcore::hotspot
