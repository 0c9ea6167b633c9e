#include "hotspot/gc/traced_heap.hpp"

#include "hotspot/gc/heap_trace.hpp"
#include "hotspot/gc/object_decoder.hpp"
#include "hotspot/gc/walk_findings.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore::hotspot {
namespace {

class TracedHeap final : public Heap {
 public:
  TracedHeap(const Vm& vm, HeapPlan plan)
      : vm_(vm), plan_(std::move(plan)), regions_(plan_.spaces.begin(), plan_.spaces.end()) {}

  bool is_traced() const override { return true; }
  const std::vector<HeapRegion>& regions() const override { return regions_; }

  WalkCoverage walk(ObjectSink& sink, unsigned jobs, Findings& findings) const override {
    const HeapTrace& found = trace(jobs);
    const auto workers = static_cast<unsigned>(
        std::clamp<std::size_t>(found.ranges().all().size(), 1, std::max(jobs, 1U)));
    sink.begin(workers);
    found.list(workers, [&](unsigned worker, std::span<const HeapObject> objects) {
      sink.take(worker, objects);
    });
    note_pause(vm_, findings);
    findings.add_all(found.findings());
    WalkCoverage coverage{.skipped = found.skipped()};
    for (const HeapRegion& region : regions_) coverage.used_bytes += region.used().size();
    for (const AddressRange skipped : coverage.skipped) coverage.skipped_bytes += skipped.size();
    return coverage;
  }

  std::optional<HeapObject> object_containing(Address address, Findings& findings) const override {
    const HeapTrace& found = trace();
    note_pause(vm_, findings);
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

  std::optional<Excuse> excuse_for(AddressRange extent) const override {
    return trace().excuse_for(extent.begin);
  }

 private:
  /// Zero jobs are as many as there are CPUs.
  const HeapTrace& trace(unsigned jobs = 0) const {
    return trace_.get([&] {
      vm_.log()("tracing the heap");
      return std::make_unique<HeapTrace>(vm_, plan_, regions_, jobs != 0 ? jobs : available_cpus());
    });
  }

  const Vm& vm_;
  HeapPlan plan_;
  std::vector<HeapRegion> regions_;
  Lazy<HeapTrace> trace_;
};

}  // namespace

std::unique_ptr<Heap> open_traced_heap(const Vm& vm, HeapPlan plan) {
  return std::make_unique<TracedHeap>(vm, std::move(plan));
}

}  // namespace vmcore::hotspot
