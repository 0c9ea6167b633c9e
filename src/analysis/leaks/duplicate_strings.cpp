#include "analysis/leaks/duplicate_strings.hpp"

#include <algorithm>

#include "analysis/graph/object_index.hpp"
#include "base/fast_hash.hpp"
#include "base/prefetch.hpp"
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
  const auto hash = [&] { return fast_hash(as_text(text.bytes)); };
  std::uint64_t bytes_hash = 0;
  if (text.bytes.size() < kLong || text.bytes.data() == part.scratch.data()) {
    bytes_hash = hash();
  } else {
    const auto [known, is_new] =
        part.long_hashes.try_emplace({text.bytes.data(), text.bytes.size()});
    if (is_new) known->second = hash();
    bytes_hash = known->second;
  }
  return text.is_latin1 ? bytes_hash : ~bytes_hash;
}

void DuplicateStringFinder::add(unsigned worker, ObjectId id, Address string) {
  if (!tree_.is_reached(node_of(id))) return;
  Part& part = parts_[worker];
  std::uint64_t hash = 0;
  if (!findings_.attempt("a String", [&] { hash = hash_of(string, part); })) return;
  Bucket& bucket = part.buckets[hash >> (64 - kBucketBits)];
  bucket.open[bucket.count++] = {hash, node_of(id)};
  if (bucket.count < bucket.open.size()) return;
  bucket.full.emplace_back(hashed_.add(bucket.open));
  bucket.count = 0;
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
    std::size_t bucket, Part& worker, std::uint64_t& wasted_bytes) {
  std::vector<std::span<const Hashed>> blocks;
  for (const Part& part : parts_) {
    const Bucket& own = part.buckets[bucket];
    blocks.insert(blocks.end(), own.full.begin(), own.full.end());
    blocks.push_back(std::span(own.open).first(own.count));
  }
  // One bucket may hold far more Strings than texts, so the table grows as needed. Buckets are
  // alike in their count of texts, so the next one finds it large enough.
  FlatArray<Text>& table = worker.texts;
  std::fill_n(table.data(), table.size(), Text{});
  std::size_t texts = 0;
  const auto slot_in = [](FlatArray<Text>& slots, std::uint64_t hash) -> Text& {
    std::size_t at = hash & (slots.size() - 1);
    while (slots[at].first != kTop && slots[at].hash != hash) at = (at + 1) & (slots.size() - 1);
    return slots[at];
  };
  std::vector<Copies> found;
  const auto add_copy = [&](Copies& copies, Node node) {
    const std::uint64_t bytes = tree_.retained_bytes(node);
    const std::uint64_t waste = std::min(bytes, copies.largest_bytes);
    copies.wasted_bytes += waste;
    wasted_bytes += waste;
    copies.largest_bytes = std::max(bytes, copies.largest_bytes);
    copies.example = std::min(copies.example, id_of(node));
    ++copies.count;
  };
  for (const std::span<const Hashed> block : blocks) {
    if (2 * (texts + block.size()) > table.size()) {
      FlatArray<Text> larger(2 * table.size());
      for (const Text& slot : table.all()) {
        if (slot.first != kTop) slot_in(larger, slot.hash) = slot;
      }
      table = std::move(larger);
    }
    for (const Hashed& each : block) {
      load_early(&table[each.hash & (table.size() - 1)]);
      load_early(&tree_.arrays().low_words[each.node]);
    }
    for (const Hashed& each : block) {
      Text& slot = slot_in(table, each.hash);
      if (slot.first == kTop) {
        slot = {each.hash, each.node, 0};
        ++texts;
        continue;
      }
      if (slot.copies == 0) {
        add_copy(found.emplace_back(), slot.first);
        slot.copies = found.size();
      }
      add_copy(found[slot.copies - 1], each.node);
    }
  }
  keep_worst(found);
  return found;
}

DuplicateStrings DuplicateStringFinder::finish() {
  constexpr std::size_t kCharacters = 200;
  std::vector<std::vector<Copies>> by_bucket(kBuckets);
  std::vector<std::uint64_t> wasted(by_bucket.size());
  parallel_for(by_bucket.size(), parts_.size(), [&](std::size_t bucket, unsigned worker) {
    by_bucket[bucket] = find_copies(bucket, parts_[worker], wasted[bucket]);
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
