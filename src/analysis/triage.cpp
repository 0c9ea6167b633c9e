#include "vmcore/analysis/triage.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace vmcore {

Triage rank_by_signature(std::vector<CoreRecord> records) {
  std::ranges::sort(records, {},
                    [](const CoreRecord& each) { return std::tie(each.core, each.host); });
  Triage triage;
  std::map<std::string, Bucket> buckets;
  for (CoreRecord& record : records) {
    Bucket& home = record.signature.empty() ? triage.failed : buckets[record.signature];
    home.push_back(std::move(record));
  }
  for (auto& [signature, bucket] : buckets) triage.buckets.push_back(std::move(bucket));
  std::ranges::stable_sort(triage.buckets, std::greater(), &Bucket::size);
  return triage;
}

}  // namespace vmcore
