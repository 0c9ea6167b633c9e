#pragma once

#include <deque>

#include "analysis/graph/dominator_tree.hpp"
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
    Order order;
  };
  static constexpr unsigned kBucketBits = 8;

  struct alignas(64) Part {
    std::array<std::deque<Hashed>, 1U << kBucketBits> buckets;
    std::vector<std::uint8_t> scratch;
    // Many Strings may share one huge array.
    std::unordered_map<const std::uint8_t*, std::uint64_t> long_hashes;
  };
  struct Copies {
    std::uint64_t wasted_bytes = 0;
    std::uint64_t count = 0;
    ObjectId example = kNoObject;
  };

  std::uint64_t hash_of(Address string, Part& part) const;
  std::vector<Copies> find_copies(std::size_t bucket, std::uint64_t& wasted_bytes);
  static void keep_worst(std::vector<Copies>& copies);

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  Findings& findings_;
  StringReader strings_;
  std::vector<Part> parts_;
};

}  // namespace vmcore
