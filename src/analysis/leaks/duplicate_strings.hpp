#pragma once

#include <map>

#include "analysis/dominators/dominator_tree.hpp"
#include "base/block_list.hpp"
#include "vmcore/analysis/graph/leaks.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore {

/// Finds equal Strings by a 64-bit hash of their characters.
class DuplicateStringFinder {
 public:
  DuplicateStringFinder(const HeapGraph& graph, unsigned workers, Findings& findings);

  ClassId string_class() const { return strings_.string_class().id; }
  /// Only a reachable String counts.
  void add(unsigned worker, ObjectId id, Address string);
  DuplicateStrings finish();

 private:
  struct [[gnu::packed]] Hashed {
    std::uint64_t hash;
    Node node;
  };
  static constexpr unsigned kBucketBits = 8;
  static constexpr std::size_t kBuckets = 1U << kBucketBits;

  struct Bucket {
    std::array<Hashed, 256> open;
    std::size_t count = 0;
    std::vector<std::span<const Hashed>> full;
  };
  struct Text {
    std::uint64_t hash;
    Node first;
    std::uint32_t copies;  // its place among those that have any, plus one
  };
  struct alignas(64) Part {
    FlatArray<Text> texts{1U << 10};
    std::vector<Bucket> buckets{kBuckets};
    std::vector<std::uint8_t> scratch;
    // Many Strings may share one huge array.
    std::map<std::pair<const std::uint8_t*, std::size_t>, std::uint64_t> long_hashes;
  };
  struct Copies {
    std::uint64_t wasted_bytes = 0;
    std::uint64_t largest_bytes = 0;
    std::uint64_t count = 0;
    ObjectId example = kNoObject;
  };

  std::uint64_t hash_of(Address string, Part& part) const;
  std::vector<Copies> find_copies(std::size_t bucket, Part& worker, std::uint64_t& wasted_bytes);
  static void keep_worst(std::vector<Copies>& copies);

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  Findings& findings_;
  StringReader strings_;
  std::vector<Part> parts_;
  BlockList<Hashed> hashed_;
};

}  // namespace vmcore
