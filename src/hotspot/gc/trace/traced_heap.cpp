#include "hotspot/gc/trace/traced_heap.hpp"

#include "hotspot/gc/misread_mark.hpp"
#include "hotspot/gc/pause/evacuation.hpp"
#include "hotspot/gc/pause/pause.hpp"
#include "hotspot/gc/trace/heap_trace.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore::hotspot {
namespace {

class TracedHeap final : public Heap {
 public:
  TracedHeap(const Vm& vm, HeapPlan plan)
      : vm_(vm), plan_(std::move(plan)), regions_(plan_.spaces.begin(), plan_.spaces.end()) {}

  bool is_traced() const override { return true; }
  const std::vector<HeapRegion>& regions() const override {
    if (!HeapTrace::ignores_tops(vm_)) return regions_;
    return raised_regions_.get(
        [&] { return std::make_unique<std::vector<HeapRegion>>(raise_tops()); });
  }

  WalkCoverage walk(ObjectSink& sink, unsigned jobs, Findings& findings) const override {
    const HeapTrace& found = trace(jobs);
    const auto workers = static_cast<unsigned>(
        std::clamp<std::size_t>(found.stripes().size(), 1, std::max(jobs, 1U)));
    sink.begin(workers);
    found.list(workers, [&](unsigned worker, std::span<const HeapObject> objects) {
      sink.take(worker, objects);
    });
    findings.add_all(found.findings());
    WalkCoverage coverage{.skipped = found.skipped()};
    for (const HeapRegion& region : regions()) coverage.used_bytes += region.used().size();
    for (const AddressRange skipped : coverage.skipped) coverage.skipped_bytes += skipped.size();
    return coverage;
  }

  std::optional<HeapObject> object_containing(Address address, Findings& findings) const override {
    const HeapTrace& found = trace();
    if (const PausedHeap* paused = vm_.paused_heap()) paused->report(findings);
    const std::optional<HeapObject> object = found.object_containing(address);
    // Any damage may have cut the way to it.
    if (!object && !found.ranges().around(address).empty()) findings.add_all(found.findings());
    return object;
  }

  void classes_of(std::span<const Address> objects, std::span<ClassId> classes) const override {
    vm_.objects().classes_of(objects, classes);
  }

  bool holds_objects(AddressRange range) const override {
    while (!range.empty() && trace().starts().contains(range.begin))
      range.begin += vm_.objects().decode(range.begin).bytes;
    return range.begin == range.end;
  }

  std::optional<BenignCause> benign_cause_of(AddressRange extent) const override {
    return trace().benign_cause_of(extent.begin);
  }

  std::vector<StoredObject> stored_before(Address address) const override {
    const StoredWalk walk = trace().walk_up_to(address);
    return walk.cursor() == address ? walk.passed() : std::vector<StoredObject>();
  }

  Address copy_of(Address original) const override {
    if (is_compacting(vm_.pause()) || trace().starts().contains(original)) return original;
    const Address copy = forwardee(vm_.memory().try_read<std::uint64_t>(original).value_or(0));
    return trace().starts().contains(copy) ? copy : original;
  }

  Address original_of(Address copy) const override {
    const bool has_copies = vm_.references().has_barrier() && !is_compacting(vm_.pause());
    const Address original = has_copies ? find_original(vm_, copy) : Address();
    return original ? original : copy;
  }

  std::optional<StoredObject> overrun_behind(Address target) const override {
    return find_array_before_misread_mark(vm_, target);
  }

 private:
  /// A compaction sets the tops last, so they are raised to take in every object.
  std::vector<HeapRegion> raise_tops() const {
    std::vector<HeapRegion> regions = regions_;
    Address end;
    for (HeapRegion& region : regions) {
      if (const Address last = trace().starts().previous(region.end, region.start))
        end = last + vm_.objects().decode(last).bytes;
      region.top = std::max(region.top, std::min(end, region.end));
      if (region.generation == Generation::free && !region.used().empty()) {
        region.kind = RegionKind::old;
        region.generation = Generation::old;
      }
    }
    return regions;
  }

  /// Zero jobs are as many as there are CPUs.
  const HeapTrace& trace(unsigned jobs = 0) const {
    return trace_.get([&] {
      vm_.log()("tracing the heap");
      return std::make_unique<HeapTrace>(vm_, plan_, jobs != 0 ? jobs : available_cpus());
    });
  }

  const Vm& vm_;
  HeapPlan plan_;
  std::vector<HeapRegion> regions_;
  Lazy<HeapTrace> trace_;
  Lazy<std::vector<HeapRegion>> raised_regions_;
};

}  // namespace

std::unique_ptr<Heap> open_traced_heap(const Vm& vm, HeapPlan plan) {
  return std::make_unique<TracedHeap>(vm, std::move(plan));
}

}  // namespace vmcore::hotspot
