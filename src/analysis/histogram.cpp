#include "vmcore/analysis/histogram.hpp"

#include <algorithm>

#include "analysis/tallies.hpp"

namespace vmcore {

Histogram histogram_of(const ClassTable& classes, std::span<const Tallies> parts) {
  Histogram result;
  for (const JavaClass& each : classes) {
    HistogramRow row{{}, &each};
    for (const Tallies& part : parts) {
      row.instances += part[each.id].instances;
      row.bytes += part[each.id].bytes;
    }
    if (row.instances == 0) continue;
    result.total.instances += row.instances;
    result.total.bytes += row.bytes;
    result.rows.push_back(row);
  }
  std::ranges::sort(result.rows, [](const HistogramRow& left, const HistogramRow& right) {
    return std::tie(right.bytes, left.java_class->name, left.java_class->id) <
           std::tie(left.bytes, right.java_class->name, right.java_class->id);
  });
  return result;
}

Histogram histogram(const Runtime& runtime, unsigned jobs, Findings& findings) {
  const Heap& heap = runtime.heap();
  const ClassTable& classes = runtime.classes();
  WalkCoverage coverage;
  const auto parts = fold_objects(
      heap, jobs, findings, Tallies(classes.size()),
      [](Tallies& tallies, const HeapObject& object) {
        Tally& tally = tallies[object.class_id];
        ++tally.instances;
        tally.bytes += object.bytes;
      },
      &coverage);
  Histogram result = histogram_of(classes, parts);
  result.coverage = std::move(coverage);
  if (heap.is_traced()) result.method = "trace";
  return result;
}

}  // namespace vmcore
