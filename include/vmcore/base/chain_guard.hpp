#pragma once

#include <string_view>

#include "vmcore/base/address.hpp"
#include "vmcore/base/error.hpp"

#include <unordered_set>

namespace vmcore {

/// Bounds the walk of a linked structure in the dump by cycle detection and a cap.
class ChainGuard {
 public:
  ChainGuard(const char* what, std::uint64_t limit) : what_(what), limit_(limit) {}

  /// Returns false for null, the end of a list. Throws on a node seen before, or past the cap.
  bool visit(Address node) {
    if (!node) return false;
    if (!seen_.insert(node).second) {
      throw CorruptData(node, fmt::format("{} loops back to {}", what_, node));
    }
    if (seen_.size() > limit_) {
      throw CorruptData(node, fmt::format("{} is longer than the limit of {}", what_, limit_));
    }
    return true;
  }

 private:
  const char* what_;
  std::uint64_t limit_;
  std::unordered_set<Address> seen_;
};

/// Returns a count read from the dump at `where`, or throws if it is negative or over `limit`.
inline std::uint64_t checked_count(std::int64_t count, std::uint64_t limit, Address where,
                                   std::string_view what) {
  if (count < 0 || static_cast<std::uint64_t>(count) > limit) {
    throw CorruptData(where,
                      fmt::format("{} at {} is {}, outside 0 to {}", what, where, count, limit));
  }
  return count;
}

}  // namespace vmcore
