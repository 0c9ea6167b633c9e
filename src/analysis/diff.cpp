#include "vmcore/analysis/diff.hpp"

#include <algorithm>
#include <map>

namespace vmcore {
namespace {

std::vector<ClassChange> by_growth(const std::map<std::string, Change>& by_name) {
  std::vector<ClassChange> changes;
  for (const auto& [name, change] : by_name) {
    if (change.instances() != 0 || change.bytes() != 0) changes.push_back({change, name});
  }
  std::ranges::stable_sort(changes, std::greater(), &Change::bytes);
  return changes;
}

void count_under(const JavaClass& java_class, Tally more, Tally Change::* side,
                 std::map<std::string, Change>& by_name) {
  std::string name = java_class.name;
  if (const std::size_t slash = name.find('/'); slash != std::string::npos)
    name.erase(slash, name.find(';', slash) - slash);
  Tally& tally = by_name[name].*side;
  tally.instances += more.instances;
  tally.bytes += more.bytes;
}

}  // namespace

HeapDiff diff(const Histogram& before, const Histogram& after) {
  std::map<std::string, Change> by_name;
  const auto add = [&](const Histogram& histogram, Tally Change::* side) {
    for (const HistogramRow& row : histogram.rows)
      count_under(*row.java_class, {row.instances, row.bytes}, side, by_name);
  };
  add(before, &Change::before);
  add(after, &Change::after);
  return {by_growth(by_name), {before.total, after.total}};
}

void add_native_changes(const NativeMemory& before, const NativeMemory& after, HeapDiff& result) {
  std::map<std::string, Change> areas;
  std::map<std::string, Change> owners;
  const auto add = [&](const NativeMemory& native, Tally Change::* side) {
    for (const AreaUse& each : native.areas)
      (areas[std::string(name_of(each.area))].*side).bytes = each.bytes;
    for (const NativeOwner& each : native.owners)
      count_under(*each.java_class, {each.count, each.bytes}, side, owners);
  };
  add(before, &Change::before);
  add(after, &Change::after);
  result.areas = by_growth(areas);
  result.owners = by_growth(owners);
}

}  // namespace vmcore
