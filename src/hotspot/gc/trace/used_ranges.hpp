#pragma once

#include <algorithm>

#include "vmcore/model/heap.hpp"

namespace vmcore::hotspot {

/// The stretches of a heap that objects may lie in. None crosses from one to the next.
class UsedRanges {
 public:
  /// With `are_joined`, an object may cross from any region into the next.
  UsedRanges(const std::vector<HeapRegion>& regions, bool are_joined) {
    for (const HeapRegion& region : regions) {
      if (region.used().empty()) continue;
      if ((are_joined || region.kind == RegionKind::humongous_continued) && !ranges_.empty() &&
          ranges_.back().end == region.start) {
        ranges_.back().end = region.top;
      } else {
        ranges_.push_back(region.used());
      }
    }
  }

  const std::vector<AddressRange>& all() const { return ranges_; }

  /// Empty if `address` is in none.
  AddressRange around(Address address) const {
    const auto found = std::ranges::upper_bound(ranges_, address, {}, &AddressRange::end);
    return found != ranges_.end() && found->begin <= address ? *found : AddressRange();
  }

 private:
  std::vector<AddressRange> ranges_;
};

}  // namespace vmcore::hotspot
