#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "vmcore/base/address.hpp"

namespace vmcore::hotspot {

/// Maps stretches of the heap to others of the same length. Objects that move together share one.
class RangeMap {
 public:
  void add(Address from, std::uint64_t bytes, Address to) {
    if (!runs_.empty() && runs_.back().from.end == from &&
        runs_.back().to + runs_.back().from.size() == to) {
      runs_.back().from.end += bytes;
    } else if (bytes != 0) {
      runs_.push_back({{from, from + bytes}, to});
    }
  }
  void add(AddressRange range) { add(range.begin, range.size(), range.begin); }

  /// Must come between the last add() and the first find().
  void finish() {
    if (runs_.empty()) return;
    std::ranges::sort(runs_, {}, [](const Run& run) { return run.from.end; });
    start_ = std::ranges::min(runs_, {}, [](const Run& run) { return run.from.begin; }).from.begin;
    const std::uint64_t span = runs_.back().from.end - start_;
    shift_ = std::bit_width(span / runs_.size() / 2);
    first_run_.assign((span >> shift_) + 2, 0);
    std::size_t run = 0;
    for (std::size_t bucket = 0; bucket < first_run_.size(); ++bucket) {
      while (run + 1 < runs_.size() && runs_[run].from.end - start_ <= bucket << shift_) ++run;
      first_run_[bucket] = run;
    }
  }

  /// Null if no stretch holds `address`.
  Address find(Address address) const {
    const std::uint64_t bucket = (address - start_) >> shift_;
    if (first_run_.empty() || bucket >= first_run_.size() - 1) return {};
    const Run* run =
        std::ranges::upper_bound(&runs_[first_run_[bucket]], &runs_[first_run_[bucket + 1]],
                                 address, {}, [](const Run& each) { return each.from.end; });
    return run->from.contains(address) ? run->to + (address - run->from.begin) : Address();
  }

 private:
  struct Run {
    AddressRange from;
    Address to;
  };

  std::vector<Run> runs_;
  Address start_;
  unsigned shift_ = 0;
  std::vector<std::size_t> first_run_;  // that ends after the start of each bucket
};

}  // namespace vmcore::hotspot
