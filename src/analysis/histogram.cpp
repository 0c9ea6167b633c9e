#include "vmcore/analysis/histogram.hpp"

#include <algorithm>

namespace vmcore {

Histogram histogram(const Runtime& runtime, unsigned jobs, Findings& findings) {
  const Heap& heap = runtime.heap();
  const ClassTable& classes = runtime.classes();
  Histogram result;
  const auto parts = fold_objects(
      heap, jobs, findings, std::vector<Tally>(classes.size()),
      [](std::vector<Tally>& tallies, const HeapObject& object) {
        Tally& tally = tallies[object.class_id];
        ++tally.instances;
        tally.bytes += object.bytes;
      },
      &result.coverage);

  for (const JavaClass& each : classes) {
    HistogramRow row{{}, &each};
    for (const std::vector<Tally>& part : parts) {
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

}  // namespace vmcore
