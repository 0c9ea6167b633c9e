#include "analysis/graph/object_scan.hpp"
#include "analysis/tallies.hpp"

namespace vmcore {

Histogram histogram(const HeapGraph& graph, std::span<const Solidity> solidities) {
  std::array<bool, kSolidityNames.size()> is_wanted{};
  for (const Solidity each : solidities) is_wanted.at(static_cast<std::size_t>(each)) = true;
  const ClassTable& classes = graph.runtime().classes();
  // Traces now, on all threads and under its own progress bar.
  graph.solidities({}, {});

  std::vector<Tallies> parts(scan_workers(graph), Tallies(classes.size()));
  scan_objects(graph, "counting", [&](const ObjectBatch& batch) {
    std::array<Solidity, ObjectBatch::kLargest> found{};
    graph.solidities(batch.objects, found);
    for (std::size_t i = 0; i < batch.objects.size(); ++i) {
      if (!is_wanted[static_cast<std::size_t>(found[i])]) continue;
      Tally& tally = parts[batch.worker][batch.objects[i].class_id];
      ++tally.instances;
      tally.bytes += batch.objects[i].bytes;
    }
  });
  Histogram result = histogram_of(classes, parts);
  result.coverage = graph.coverage();
  if (graph.runtime().heap().is_traced()) result.method = "trace";
  return result;
}

}  // namespace vmcore
