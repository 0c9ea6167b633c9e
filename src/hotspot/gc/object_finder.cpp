#include "hotspot/gc/object_finder.hpp"

namespace vmcore::hotspot {

bool ObjectFinder::is_plausible_mark(std::uint64_t mark) const {
  // Between the age and the hash of a compact header, four bits are reserved.
  constexpr std::uint64_t kCompactReserved = 0x780;
  constexpr unsigned kAddressBits = 47;
  if (objects_.format().class_pointer == ClassPointer::in_mark)
    return (mark & kCompactReserved) == 0;
  return mark >> kAddressBits == 0;
}

bool ObjectFinder::starts_chain(Address candidate, Address bound, unsigned chain) const {
  for (; chain > 0 && candidate != bound; --chain) {
    const DecodedObject object = objects_.decode(candidate);
    if (!object || object.bytes > bound - candidate || !is_plausible_mark(object.mark))
      return false;
    candidate += object.bytes;
  }
  return true;
}

Address ObjectFinder::find(AddressRange search, Address bound, unsigned chain) const {
  const std::uint64_t step = objects_.format().alignment;
  Address from = search.begin;
  std::vector<Segment> gaps = memory_.gaps(search);
  gaps.push_back({{search.end, search.end}});
  for (const Segment& gap : gaps) {
    for (Address at(align_up(from.value(), step)); at < gap.range.begin; at += step) {
      if (starts_chain(at, bound, chain)) return at;
    }
    from = gap.range.end;
  }
  return search.end;
}

}  // namespace vmcore::hotspot
