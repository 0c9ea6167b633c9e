#include "analysis/leaks/duplicate_strings.hpp"

#include <algorithm>

#include "analysis/graph/object_index.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore {

DuplicateStringFinder::DuplicateStringFinder(const HeapGraph& graph, unsigned workers,
                                             Findings& findings)
    : graph_(graph),
      tree_(graph.dominator_tree()),
      findings_(findings),
      strings_(graph.runtime()),
      parts_(workers) {}

std::uint64_t DuplicateStringFinder::hash_of(Address string, Part& part) const {
  constexpr std::size_t kLong = 1U << 14;
  const StringBytes text = strings_.characters(string, part.scratch);
  const auto hash = [&] { return std::hash<std::string_view>()(as_text(text.bytes)); };
  std::uint64_t bytes_hash = 0;
  if (text.bytes.size() < kLong || text.bytes.data() == part.scratch.data()) {
    bytes_hash = hash();
  } else {
    const auto [known, is_new] = part.long_hashes.try_emplace(text.bytes.data());
    if (is_new) known->second = hash();
    bytes_hash = known->second;
  }
  return text.is_latin1 ? bytes_hash : ~bytes_hash;
}

void DuplicateStringFinder::add(unsigned worker, ObjectId id, Address string) {
  const Order order = tree_.order_of(id);
  if (order == kTop) return;
  Part& part = parts_[worker];
  findings_.attempt("a String", [&] {
    const std::uint64_t hash = hash_of(string, part);
    part.buckets[hash >> (64 - kBucketBits)].push_back({hash, order});
  });
}

void DuplicateStringFinder::keep_worst(std::vector<Copies>& copies) {
  constexpr std::size_t kListed = 20;
  const std::size_t kept = std::min(kListed, copies.size());
  std::ranges::partial_sort(copies, copies.begin() + static_cast<std::ptrdiff_t>(kept),
                            [](const Copies& left, const Copies& right) {
                              return std::pair(right.wasted_bytes, left.example) <
                                     std::pair(left.wasted_bytes, right.example);
                            });
  copies.resize(kept);
  copies.shrink_to_fit();
}

/// All but the largest copy are waste. An array that Strings share is retained by none of them.
std::vector<DuplicateStringFinder::Copies> DuplicateStringFinder::find_copies(
    std::size_t bucket, std::uint64_t& wasted_bytes) {
  std::vector<Hashed> hashed;
  for (Part& part : parts_) {
    hashed.insert(hashed.end(), part.buckets[bucket].begin(), part.buckets[bucket].end());
    part.buckets[bucket] = {};
  }
  std::ranges::sort(hashed, {}, [](const Hashed& each) { return each.hash; });
  std::vector<Copies> found;
  for (std::size_t first = 0, end = 0; first < hashed.size(); first = end) {
    while (end < hashed.size() && hashed[end].hash == hashed[first].hash) ++end;
    if (end - first == 1) continue;
    Copies copies{0, end - first};
    std::uint64_t largest = 0;
    for (const Hashed& each : std::span(hashed).subspan(first, end - first)) {
      const DominatorTree::Node& node = tree_[each.order];
      copies.wasted_bytes += node.retained_bytes;
      copies.example = std::min(copies.example, node.id);
      largest = std::max(largest, node.retained_bytes);
    }
    copies.wasted_bytes -= largest;
    wasted_bytes += copies.wasted_bytes;
    found.push_back(copies);
  }
  keep_worst(found);
  return found;
}

DuplicateStrings DuplicateStringFinder::finish() {
  constexpr std::size_t kCharacters = 200;
  std::vector<std::vector<Copies>> by_bucket(1U << kBucketBits);
  std::vector<std::uint64_t> wasted(by_bucket.size());
  parallel_for(by_bucket.size(), parts_.size(), [&](std::size_t bucket, unsigned /*worker*/) {
    by_bucket[bucket] = find_copies(bucket, wasted[bucket]);
  });
  DuplicateStrings result;
  std::vector<Copies> worst;
  for (std::size_t bucket = 0; bucket < by_bucket.size(); ++bucket) {
    worst.insert(worst.end(), by_bucket[bucket].begin(), by_bucket[bucket].end());
    result.wasted_bytes += wasted[bucket];
  }
  keep_worst(worst);
  std::vector<std::uint8_t> scratch;
  for (const Copies& copies : worst) {
    const Address example = graph_.index().address_of(copies.example);
    result.worst.push_back({strings_.text(Object(graph_.runtime(), example), kCharacters),
                            copies.count, copies.wasted_bytes, example,
                            strings_.characters(example, scratch).length()});
  }
  return result;
}

}  // namespace vmcore
