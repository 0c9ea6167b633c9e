#include "hotspot/gc/walk/object_finder.hpp"

#include <algorithm>

#include "vmcore/memory/user_addresses.hpp"

namespace vmcore::hotspot {

ObjectFinder::ObjectFinder(const Vm& vm, const HeapPlan& plan, const Space& space)
    : memory_(vm.memory()),
      objects_(vm.objects()),
      has_narrow_references_(vm.reference_bytes() == 4),
      smallest_block_(space.packing == Packing::free_list ? plan.smallest_block : 0) {}

std::uint64_t ObjectFinder::free_chunk_bytes(Address address) const {
  constexpr std::uint64_t kFreeMarkMask = 0x87;
  constexpr std::uint64_t kFreeMark = 0x81;
  if (smallest_block_ == 0) return 0;
  const auto [first, second] = memory_.try_read<std::array<std::uint64_t, 2>>(address).value_or(
      std::array<std::uint64_t, 2>());
  const bool is_free =
      has_narrow_references_ ? (first & kFreeMarkMask) == kFreeMark : (second & 1) != 0;
  const std::uint64_t words = has_narrow_references_ ? first >> 8 : first;
  return is_free && words >= smallest_block_ / kWord && words <= Limits::kHeapBytes / kWord
             ? words * kWord
             : 0;
}

bool ObjectFinder::is_plausible_mark(std::uint64_t mark) const {
  if (objects_.format().class_pointer != ClassPointer::in_mark) return fits_user_address(mark);
  // A compact class pointer has so few bits that data often passes for one, so ask more: the
  // reserved bits clear, and unlocked.
  constexpr std::uint64_t kReservedAndLock = 0x787;
  return (mark & kReservedAndLock) == 1;
}

ObjectFinder::Chain ObjectFinder::follow(Address start, Address bound, std::uint64_t most) const {
  Chain chain{start};
  const JavaClass* previous = nullptr;
  for (; chain.objects < most && chain.end < bound; ++chain.objects) {
    if (const std::uint64_t free = free_chunk_bytes(chain.end);
        free != 0 && free <= bound - chain.end) {
      chain.end += free;
      continue;
    }
    const DecodedObject object = objects_.decode(chain.end);
    if (!object || block_bytes(object.bytes) > bound - chain.end ||
        (previous == nullptr && !is_plausible_mark(object.mark)))
      break;
    chain.has_several_classes |= previous != nullptr && previous != object.java_class;
    previous = object.java_class;
    chain.end += block_bytes(object.bytes);
  }
  return chain;
}

Address ObjectFinder::next_candidate(AddressRange search) const {
  const std::uint64_t step = objects_.format().alignment;
  Address at(align_up(search.begin.value(), step));
  while (at < search.end) {
    const Bytes bytes = memory_.view(at);
    if (bytes.empty()) {
      const auto next = std::find_if(
          std::ranges::upper_bound(memory_.segments(), at, {},
                                   [](const Segment& each) { return each.range.begin; }),
          memory_.segments().end(), [](const Segment& each) { return each.data != nullptr; });
      if (next == memory_.segments().end()) break;
      at = Address(align_up(next->range.begin.value(), step));
      continue;
    }
    // A free chunk, or a header that runs into another segment, is left to the careful decoder.
    if (smallest_block_ != 0 || bytes.size() <= HeaderFormat::kLongest) return at;
    const std::uint64_t size = std::min(search.end - at, bytes.size() - HeaderFormat::kLongest);
    for (std::uint64_t offset = 0; offset < size; offset += step) {
      if (objects_.rule_at(&bytes[offset]).key != 0) return at + offset;
    }
    at += align_up(size, step);
  }
  return search.end;
}

Address ObjectFinder::find(AddressRange search, Address bound, unsigned chain) const {
  for (Address at = next_candidate(search); at < search.end;
       at = next_candidate({at + 1, search.end})) {
    const Chain found = follow(at, bound, chain);
    if (found.objects == chain || found.end == bound) return at;
  }
  return search.end;
}

Address ObjectFinder::find_leading_to(AddressRange search, Address goal) const {
  constexpr std::uint64_t kShortChain = 8;
  for (Address at = next_candidate(search); at < search.end;) {
    const Chain found = follow(at, goal, ~0ULL);
    if (found.end == goal) return at;
    // Starting again inside a long chain would only follow it to the same dead end.
    at = next_candidate({found.objects > kShortChain ? found.end : at + 1, search.end});
  }
  return {};
}

bool ObjectFinder::may_be_dead_object(AddressRange gap) const {
  const std::optional<std::uint64_t> mark = memory_.try_read<std::uint64_t>(gap.begin);
  if (gap.size() < objects_.format().smallest_object()) return false;
  // A dead object is not locked, but may keep the tag of a monitor that it once had.
  return !mark || objects_.decode(gap.begin) || ((*mark & 3) != 0 && is_plausible_mark(*mark));
}

bool ObjectFinder::ends_in_objects(AddressRange array) const {
  constexpr std::uint64_t kTailBytes = 256;
  constexpr std::uint64_t kFewestObjects = 4;
  const AddressRange tail{array.end - std::min(kTailBytes, array.size() / 2), array.end};
  const Address first = find_leading_to(tail, array.end);
  if (!first) return false;
  const Chain chain = follow(first, array.end, kTailBytes);
  return chain.objects >= kFewestObjects && chain.has_several_classes;
}

}  // namespace vmcore::hotspot
