#include "analysis/instances.hpp"

#include <algorithm>

#include "analysis/tallies.hpp"

namespace vmcore {

Census take_census(const Runtime& runtime, const ClassFilter& is_chosen, unsigned jobs,
                   Findings& findings) {
  struct Share {
    Tallies tallies;
    std::vector<HeapObject> instances;
  };
  const Heap& heap = runtime.heap();
  const ClassTable& classes = runtime.classes();
  std::vector<std::uint8_t> chosen(classes.size());
  for (const JavaClass& each : classes) chosen[each.id] = is_chosen(each) ? 1 : 0;
  WalkCoverage coverage;
  std::vector<Share> shares = fold_objects(
      heap, jobs, findings, Share{Tallies(classes.size())},
      [flags = chosen.data()](Share& share, const HeapObject& object) {
        Tally& tally = share.tallies[object.class_id];
        ++tally.instances;
        tally.bytes += object.bytes;
        if (flags[object.class_id] != 0) share.instances.push_back(object);
      },
      &coverage);
  Census census;
  std::vector<Tallies> tallies;
  for (Share& share : shares) {
    tallies.push_back(std::move(share.tallies));
    census.instances.insert(census.instances.end(), share.instances.begin(), share.instances.end());
  }
  std::ranges::sort(census.instances, {}, &HeapObject::address);
  census.histogram = histogram_of(classes, tallies);
  census.histogram.coverage = std::move(coverage);
  if (heap.is_traced()) census.histogram.method = "trace";
  return census;
}

std::vector<Address> find_instances(const Runtime& runtime, const ClassFilter& is_chosen,
                                    unsigned jobs, Findings& findings) {
  const Census census = take_census(runtime, is_chosen, jobs, findings);
  std::vector<Address> addresses(census.instances.size());
  std::ranges::transform(census.instances, addresses.begin(), &HeapObject::address);
  return addresses;
}

}  // namespace vmcore
