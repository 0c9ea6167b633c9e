#include "openj9/heap/usual_scan.hpp"

#include <algorithm>

#include "base/prefetch.hpp"

namespace vmcore::openj9 {
namespace {

constexpr std::size_t kLanes = 3;
constexpr std::uint64_t kLaneBytes = 1024;

/// Each header's place follows from the last one's class, so a single scan leaves the CPU waiting.
/// This runs several side by side, all but the first from a guess that the one before confirms.
class LaneScan {
 public:
  LaneScan(const SizeTable& sizes, const ScanWindow& window)
      : sizes_(sizes.view()), window_(window) {}

  using Spare = std::array<std::array<HeapObject, kLaneBytes / kWord>, kLanes - 1>;
  struct Lane {
    std::uint64_t at;
    HeapObject* next;
  };

  [[gnu::always_inline]] bool step(Lane& lane, std::uint64_t end) const {
    constexpr std::uint64_t kPrefetchDistance = 2 * kLanes * kLaneBytes;
    HeapObject object;
    if (lane.at >= end || !sizes_.decode(window_.bytes + lane.at, object) ||
        object.bytes > window_.room - lane.at) [[unlikely]]
      return false;
    load_early(window_.bytes + lane.at + kPrefetchDistance);
    lane.next->address = window_.start + lane.at;
    lane.next->bytes = object.bytes;
    lane.next++->class_id = object.class_id;
    lane.at += object.bytes;
    return true;
  }

  /// Returns whether `lane` has got through all of them.
  [[gnu::always_inline]] bool side_by_side(Lane& lane, Spare& spare) const {
    const std::uint64_t second_start = guess(lane.at + kLaneBytes);
    const std::uint64_t third_start = guess(lane.at + 2 * kLaneBytes);
    const std::uint64_t end = lane.at + kLanes * kLaneBytes;
    Lane second{second_start, spare[0].data()};
    Lane third{third_start, spare[1].data()};
    while (step(lane, second_start) && step(second, third_start) && step(third, end)) {
    }
    const auto take_over = [&](const Lane& other, const HeapObject* first, std::uint64_t start) {
      while (step(lane, start)) {
      }
      if (lane.at == start)
        lane = {other.at, std::copy<const HeapObject*>(first, other.next, lane.next)};
      return lane.at >= start;
    };
    return take_over(second, spare[0].data(), second_start) &&
           take_over(third, spare[1].data(), third_start);
  }

 private:
  std::uint64_t guess(std::uint64_t at) const {
    HeapObject unused;
    for (const std::uint64_t last = at + kLaneBytes / 4;
         at < last && !sizes_.decode(window_.bytes + at, unused);)
      at += kWord;
    return at;
  }

  SizeTable::View sizes_;
  ScanWindow window_;
};

}  // namespace

UsualScan scan_usual_objects(const SizeTable& sizes, const ScanWindow& window, HeapObject* found) {
  const LaneScan scan(sizes, window);
  LaneScan::Lane lane{0, found};
  // Between holes that lie close together, lanes would be wasted.
  while (scan.step(lane, std::min(window.size, kLaneBytes))) {
  }
  if (lane.at >= kLaneBytes) {
    LaneScan::Spare spare;
    while (lane.at + kLanes * kLaneBytes <= window.size && scan.side_by_side(lane, spare)) {
    }
  }
  while (scan.step(lane, window.size)) {
  }
  return {static_cast<std::size_t>(lane.next - found), lane.at};
}

}  // namespace vmcore::openj9
