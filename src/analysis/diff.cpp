#include "vmcore/analysis/diff.hpp"

#include <algorithm>
#include <map>

namespace vmcore {

HeapDiff diff(const Histogram& before, const Histogram& after) {
  std::map<std::string, Change> by_name;
  const auto add = [&](const Histogram& histogram, Tally Change::* side) {
    for (const HistogramRow& row : histogram.rows) {
      std::string name = row.java_class->name;
      if (const std::size_t slash = name.find('/'); slash != std::string::npos)
        name.erase(slash, name.find(';', slash) - slash);
      Tally& tally = by_name[name].*side;
      tally.instances += row.instances;
      tally.bytes += row.bytes;
    }
  };
  add(before, &Change::before);
  add(after, &Change::after);

  HeapDiff result{.total = {before.total, after.total}};
  for (const auto& [name, change] : by_name) {
    if (change.instances() != 0 || change.bytes() != 0) result.classes.push_back({change, name});
  }
  std::ranges::stable_sort(result.classes, std::greater(), &Change::bytes);
  return result;
}

}  // namespace vmcore
