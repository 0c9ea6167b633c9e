#include <algorithm>
#include <utility>

#include "analysis/verify/explain.hpp"

namespace vmcore {
AddressRange extent_of(const Defect& defect, Evidence& evidence) {
  if (const UnparsedRange* unparsed = evidence.unparsed_at(defect.address)) return unparsed->range;
  const std::optional<HeapObject> object = walked_object_at(evidence, defect.address);
  return object ? AddressRange{object->address, object->address + object->bytes} : AddressRange();
}

std::optional<HeapObject> walked_object_at(Evidence& evidence, Address address) {
  if (evidence.heap == nullptr || !evidence.runtime.gc().is_in_heap(address)) return std::nullopt;
  const Address start = evidence.start_at_or_before(address);
  if (!start) return std::nullopt;
  const ObjectHeader header = evidence.runtime.object_reader().read_header(start);
  const std::uint64_t bytes = header.bytes - header.outside_bytes;
  return address - start < bytes ? std::optional(HeapObject{start, bytes, header.java_class->id})
                                 : std::nullopt;
}

void merge_defects(Evidence& evidence) {
  std::vector<Defect>& defects = evidence.defects;
  // At one address, the check that ran first is nearest to the cause.
  std::ranges::stable_sort(defects, {}, &Defect::address);
  std::vector<Defect> merged;
  AddressRange spoiled;
  for (Defect& defect : defects) {
    const AddressRange extent = extent_of(defect, evidence);
    Defect* last = merged.empty() ? nullptr : &merged.back();
    // A trace reads stacks and handles too, but their damage belongs to their own checks.
    if (last != nullptr && last->check == "objects" && last->address == defect.address &&
        last->message == defect.message) {
      last->check = defect.check;
      continue;
    }
    // One stray write often crosses several objects.
    const bool touches = !extent.empty() && !spoiled.empty() && extent.begin <= spoiled.end;
    const bool repeats = last != nullptr && last->address == defect.address &&
                         (defect.address || last->message == defect.message);
    if (repeats || (touches && last->severity == defect.severity)) {
      last->follow_ons += 1 + defect.follow_ons;
      spoiled.end = std::max(spoiled.end, extent.end);
    } else {
      if (!extent.empty()) defect.object = extent.begin;
      spoiled = extent;
      last = &merged.emplace_back(std::move(defect));
    }
    if (UnparsedRange* unparsed = evidence.unparsed_at(extent.begin))
      last->follow_ons += std::exchange(unparsed->references, 0);
  }
  defects = std::move(merged);
}

}  // namespace vmcore
