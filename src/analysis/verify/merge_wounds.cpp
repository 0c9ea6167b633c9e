#include <algorithm>
#include <utility>

#include "analysis/verify/diagnosis.hpp"

namespace vmcore {
AddressRange extent_of(const Wound& wound, Evidence& evidence) {
  if (const Lost* lost = evidence.lost_at(wound.address)) return lost->range;
  const std::optional<HeapObject> object = walked_object_at(evidence, wound.address);
  return object ? AddressRange{object->address, object->address + object->bytes} : AddressRange();
}

std::optional<HeapObject> walked_object_at(Evidence& evidence, Address address) {
  if (evidence.heap == nullptr || !evidence.runtime.is_in_heap(address)) return std::nullopt;
  const Address start = evidence.start_at_or_before(address);
  if (!start) return std::nullopt;
  const ObjectHeader header = evidence.runtime.read_header(start);
  if (address - start >= header.bytes) return std::nullopt;
  return HeapObject{start, header.bytes, header.java_class->id};
}

void merge_wounds(Evidence& evidence) {
  std::vector<Wound>& wounds = evidence.wounds;
  // At one address, the check that ran first is nearest to the cause.
  std::ranges::stable_sort(wounds, {}, &Wound::address);
  std::vector<Wound> merged;
  AddressRange spoiled;
  for (Wound& wound : wounds) {
    const AddressRange extent = extent_of(wound, evidence);
    Wound* last = merged.empty() ? nullptr : &merged.back();
    // A trace reads stacks and handles too, but their damage belongs to their own checks.
    if (last != nullptr && last->check == "objects" && last->address == wound.address &&
        last->message == wound.message) {
      last->check = wound.check;
      continue;
    }
    // One stray write often crosses several objects.
    const bool touches = !extent.empty() && !spoiled.empty() && extent.begin <= spoiled.end;
    const bool repeats = last != nullptr && last->address == wound.address &&
                         (wound.address || last->message == wound.message);
    if (repeats || (touches && last->severity == wound.severity)) {
      last->follow_ons += 1 + wound.follow_ons;
      spoiled.end = std::max(spoiled.end, extent.end);
    } else {
      if (!extent.empty()) wound.object = extent.begin;
      spoiled = extent;
      last = &merged.emplace_back(std::move(wound));
    }
    if (Lost* lost = evidence.lost_at(extent.begin))
      last->follow_ons += std::exchange(lost->references, 0);
  }
  wounds = std::move(merged);
}

}  // namespace vmcore
