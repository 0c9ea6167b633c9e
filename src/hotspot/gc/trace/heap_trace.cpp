#include "hotspot/gc/trace/heap_trace.hpp"

#include <array>

#include "hotspot/gc/allocations.hpp"
#include "hotspot/gc/pause/moves.hpp"
#include "hotspot/gc/pause/pause.hpp"
#include "hotspot/gc/pause/paused_heap.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/roots/root_sets.hpp"
#include "model/tracer.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore::hotspot {

bool HeapTrace::ignores_tops(const Vm& vm) {
  return is_compacting(vm.pause()) && vm.pause().value_or(GcState()).phase >= GcPhase::compact;
}

HeapTrace::HeapTrace(const Vm& vm, const HeapPlan& plan, unsigned jobs)
    : vm_(vm),
      plan_(plan),
      searched_(ignores_tops(vm) ? whole_spaces(plan)
                                 : std::vector<HeapRegion>(plan.spaces.begin(), plan.spaces.end())),
      ranges_(searched_, ignores_tops(vm)),
      maps_(vm, unreadable_links_),
      roots_(roots_outside_heap(vm, {jobs, /*trust_bytecodes=*/true}, findings_)),
      starts_(vm.memory(), searched_),
      doubtful_(vm.memory(), searched_),
      is_busy_(!busy_threads(vm).empty()) {
  const Seeds seeds = gather_seeds();
  trace(seeds, jobs);
  // What was read from a false object is false too, so it takes a second trace to be rid of it.
  if (remove_overlaps(jobs)) {
    starts_.clear();
    doubtful_.clear();
    trace(seeds, jobs);
    remove_overlaps(jobs);
  }
  if (has_gaps_) explain_gaps();
  if (const PausedHeap* paused = vm.paused_heap()) paused->report(findings_);
  roots_ = {};
  // Elsewhere an unreadable stack chunk may be garbage. Here it hides objects.
  for (Finding& finding : unreadable_links_.list()) {
    finding.severity = std::min(finding.severity, Severity::inconclusive);
    findings_.add(std::move(finding));
  }
}

HeapTrace::Seeds HeapTrace::gather_seeds() const {
  Seeds seeds;
  for (const Root& root : roots_) {
    const bool is_firm = root.strength == Strength::strong && !root.conservative;
    (is_firm ? seeds.firm : seeds.doubtful).push_back(root.object);
  }
  // A class that nothing uses any more is still listed, until a collection unloads it.
  for (const JavaClass& each : vm_.classes()) {
    if (each.mirror) seeds.doubtful.push_back(each.mirror);
  }
  for (const Address loader : vm_.classes().loaders()) {
    if (loader) seeds.doubtful.push_back(loader);
  }
  return seeds;
}

void HeapTrace::trace(const Seeds& seeds, unsigned jobs) {
  std::vector<Address> doubtful = seeds.doubtful;
  for (const WeakLink& link : trace_objects(
           maps_, seeds.firm, Strength::strong,
           [&](std::span<Address> targets) { return claim(targets, false); }, jobs)) {
    doubtful.push_back(link.target);
  }
  trace_objects(
      maps_, std::move(doubtful), Strength::phantom,
      [&](std::span<Address> targets) { return claim(targets, true); }, jobs);
}

bool HeapTrace::is_possible(const HeapObject& object, AddressRange& last_range) const {
  if (!last_range.contains(object.address)) last_range = ranges_.around(object.address);
  return object.bytes != 0 && !last_range.empty() &&
         object.bytes <= last_range.end - object.address &&
         (overlapping_.empty() || !overlapping_.contains(object.address));
}

std::size_t HeapTrace::claim(std::span<Address> targets, bool is_doubtful) {
  constexpr std::size_t kAtOnce = 64;
  const auto seen =
      std::ranges::remove_if(targets, [&](Address each) { return starts_.is_claimed(each); });
  const ObjectDecoder& decoder = vm_.objects();
  std::array<HeapObject, kAtOnce> objects;
  AddressRange last_range;
  std::size_t claimed = 0;
  for (std::span rest(targets.begin(), seen.begin()); !rest.empty();) {
    const std::size_t count = std::min(kAtOnce, rest.size());
    decoder.decode_many(rest.first(count), objects);
    rest = rest.subspan(count);
    for (const HeapObject& object : std::span(objects).first(count)) {
      if (!is_possible(object, last_range)) [[unlikely]] {
        has_gaps_ = true;
      } else if (starts_.claim(object.address)) {
        if (is_doubtful) doubtful_.claim(object.address);
        targets[claimed++] = object.address;
      }
    }
  }
  return claimed;
}

bool HeapTrace::remove_overlaps(unsigned jobs) {
  std::mutex mutex;
  std::vector<Address> wrong;
  list(jobs, [&](unsigned /*worker*/, std::span<const HeapObject> objects) {
    for (const HeapObject& object : objects) {
      const Address end = object.address + object.bytes;
      const bool is_last = &object == &objects.back();
      if (!is_last && (&object)[1].address >= end) [[likely]]
        continue;
      const Address inner = starts_.next(object.address, end);
      if (!inner) continue;
      // A valid header is rarely there by chance, so one that is surely referred to is believed.
      const bool blame_inner = doubtful_.contains(inner) && !doubtful_.contains(object.address) &&
                               !starts_.next(inner, end);
      const std::scoped_lock lock(mutex);
      wrong.push_back(blame_inner ? inner : object.address);
    }
  });
  for (const Address address : wrong) {
    starts_.remove(address);
    overlapping_.insert(address);
    has_gaps_ = true;
  }
  return !wrong.empty();
}

std::vector<AddressRange> HeapTrace::stripes() const {
  constexpr std::uint64_t kStripeBytes = 16U << 20;
  std::vector<AddressRange> pieces;
  for (const AddressRange range : ranges_.all()) {
    for (std::uint64_t at = 0; at < range.size(); at += kStripeBytes)
      pieces.push_back({range.begin + at, range.begin + std::min(at + kStripeBytes, range.size())});
  }
  return pieces;
}

void HeapTrace::list(unsigned workers,
                     const std::function<void(unsigned, std::span<const HeapObject>)>& take) const {
  // Small enough that a batch is still in the cache when it is taken.
  constexpr std::uint64_t kBatchBytes = 1U << 15;
  struct alignas(64) Buffers {
    std::vector<Address> addresses;
    std::vector<HeapObject> objects;
  };
  std::vector<Buffers> buffers(std::max(workers, 1U));
  const std::vector<AddressRange> pieces = stripes();
  parallel_for(pieces.size(), buffers.size(), [&](std::size_t index, unsigned worker) {
    const AddressRange range = pieces[index];
    auto& [addresses, objects] = buffers[worker];
    for (Address at = starts_.next(range.begin - 1, range.end); at;
         at = starts_.next(addresses.back(), range.end)) {
      starts_.list({at, std::min(at + kBatchBytes, range.end)}, addresses);
      objects.resize(addresses.size());
      vm_.objects().decode_many(addresses, objects);
      take(worker, objects);
    }
  });
}

std::optional<HeapObject> HeapTrace::object_containing(Address address) const {
  const AddressRange range = ranges_.around(address);
  const Address start = range.empty() ? Address() : starts_.previous(address + 1, range.begin);
  HeapObject object;
  if (start) vm_.objects().decode_many({&start, 1}, {&object, 1});
  return address - start < object.bytes ? std::optional(object) : std::nullopt;
}

StoredWalk HeapTrace::walk_up_to(Address address) const {
  const Address floor = ranges_.around(address).begin;
  Address start = address;
  for (std::size_t i = 0; floor && i < StoredWalk::kKept && start != floor; ++i)
    start = std::max(floor, starts_.previous(start, floor));
  StoredWalk walk(vm_, start);
  walk.advance_to(address);
  return walk;
}

bool HeapTrace::surely_reaches(Address address) const {
  return (starts_.contains(address) || damaged_.contains(address)) && !benign_cause_of(address);
}

std::optional<BenignCause> HeapTrace::benign_cause_of(Address address) const {
  if (vm_.is_heap_in_doubt() || plan_.objects_are_in_flux) return kDuringCollection;
  if (const PausedHeap* paused = vm_.paused_heap();
      paused != nullptr && paused->are_roots_in_flux && !vm_.is_in_heap(address))
    return kDuringCollection;
  if (const auto damaged = damaged_.find(address); damaged != damaged_.end())
    return damaged->second.benign_cause;
  if (doubtful_.contains(address)) {
    return BenignCause{FindingKind::possibly_garbage,
                       "in garbage; only weak or conservative references lead to this object"};
  }
  if (!starts_.contains(address)) return std::nullopt;
  const JavaClass& type = *vm_.objects().decode(address).java_class;
  if (plan_.may_hold_stale_garbage && type.is_subclass_of("java.lang.ref.Reference"))
    return kDuringCollection;
  if (is_busy_ && type.name == "jdk.internal.vm.StackChunk")
    return BenignCause{FindingKind::half_built_object,
                       "while a virtual thread is being parked or resumed"};
  return std::nullopt;
}

}  // namespace vmcore::hotspot
