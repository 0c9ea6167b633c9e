#include "analysis/verify/evidence.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/parts/integrity.hpp"

namespace vmcore {
namespace {

class HeaderSink final : public ObjectSink {
 public:
  explicit HeaderSink(Evidence& evidence)
      : evidence_(evidence), integrity_(evidence.runtime.integrity()) {}

  void begin(unsigned /*workers*/) override {
    if (objects.exchange(0) != 0) evidence_.starts.clear();
    bad_headers.emplace();
  }

  void take(unsigned /*worker*/, std::span<const HeapObject> batch) override {
    evidence_.starts.add(batch);
    integrity_.check_headers(batch, *bad_headers);
    objects.fetch_add(batch.size(), std::memory_order_relaxed);
  }

  std::atomic<std::uint64_t> objects = 0;
  std::optional<Findings> bad_headers;

 private:
  Evidence& evidence_;
  const Integrity& integrity_;
};

/// A walk does not notice memory that is missing from inside a large array.
void note_missing_memory(Evidence& evidence, Findings& findings) {
  for (const HeapRegion& region : evidence.heap->regions()) {
    for (const Segment& gap : evidence.runtime.memory().gaps(region.used())) {
      if (evidence.unparsed_at(gap.range.end - 1) != nullptr) continue;
      findings.add({FindingKind::missing_memory, Severity::inconclusive, gap.range.begin,
                    fmt::format("{} of the heap from {} is {}", human_bytes(gap.range.size()),
                                gap.range.begin, describe(gap.presence))});
    }
  }
}

}  // namespace

std::uint64_t check_objects(Evidence& evidence) {
  const Heap& heap = evidence.runtime.heap();
  evidence.starts = ObjectStarts(evidence.runtime.memory(), heap.regions());
  HeaderSink sink(evidence);
  Findings findings;
  for (const AddressRange skipped : heap.walk(sink, evidence.jobs, findings).skipped)
    evidence.unparsed.push_back({skipped});
  evidence.heap = &heap;
  note_missing_memory(evidence, findings);
  evidence.add("objects", findings);
  evidence.add("objects", *sink.bad_headers);
  return sink.objects;
}

}  // namespace vmcore
