#include "native_image/heap/chunk_walker.hpp"

#include <algorithm>

#include "base/prefetch.hpp"

namespace vmcore::native_image {

void ChunkWalker::walk(const Chunk& chunk) {
  count_ = 0;
  skipped_.clear();
  copies_.clear();
  const std::uint64_t most = chunk.is_aligned ? chunk.used().size() / kArrayHeaderBytes + 1 : 1;
  if (objects_.size() < most) objects_.resize(most);
  Address start = chunk.start;
  for (auto hole = std::ranges::lower_bound(holes_, start, {}, &AddressRange::begin);
       chunk.is_aligned && hole != holes_.end() && hole->begin < chunk.top; ++hole) {
    walk_stretch({start, hole->begin}, true);
    start = std::max(start, hole->end);
  }
  walk_stretch({start, chunk.top}, chunk.is_aligned);
}

/// Takes objects up to the first that is damaged or copied, or that lies across two segments.
Address ChunkWalker::scan_usual_objects(AddressRange rest) {
  constexpr std::uint64_t kPrefetchDistance = 2048;
  const Bytes bytes = vm_.memory().view(rest.begin);
  const Headers::View view = headers_.view();
  const std::uint64_t size = rest.size();
  const std::uint64_t readable = std::min(size, bytes.size());
  HeapObject* next = &objects_[count_];
  std::uint64_t at = 0;
  while (at + kArrayHeaderBytes <= readable) {
    const Headers::Rule* rule = view.rule_of(&bytes[at]);
    if (rule == nullptr) [[unlikely]]
      break;
    const std::uint64_t room = rule->bytes_of(&bytes[at]);
    if (room > size - at) [[unlikely]]
      break;
    load_early(bytes.data() + at + kPrefetchDistance);
    *next = {rest.begin + at, room, rule->class_id};
    next += rule->is_filler ? 0 : 1;
    at += room;
  }
  count_ = next - objects_.data();
  return rest.begin + at;
}

void ChunkWalker::walk_stretch(AddressRange stretch, bool is_aligned) {
  for (AddressRange rest = stretch; !rest.empty();) {
    if (is_aligned) rest.begin = scan_usual_objects(rest);
    if (rest.empty()) return;
    const std::uint64_t room = room_at(rest);
    if (!is_aligned && room != rest.size()) return skipped_.push_back(rest);
    if (room == 0) {
      rest.begin = resume_after(rest);
      continue;
    }
    if (const std::optional<ObjectHeader> header = headers_.at(rest.begin)) {
      objects_[count_++] = {rest.begin, room, header->java_class->id};
    } else {
      copies_.push_back(headers_.copy_of(rest.begin));
    }
    rest.begin += room;
  }
}

std::uint64_t ChunkWalker::room_at(AddressRange rest) const {
  const std::optional<ObjectHeader> header = headers_.at(vm_.resolve(rest.begin, Address()));
  return header && header->bytes <= rest.size() ? header->bytes : 0;
}

Address ChunkWalker::follow(AddressRange rest, std::size_t most) const {
  for (std::uint64_t room = 0; most != 0 && (room = room_at(rest)) != 0; --most) rest.begin += room;
  return rest.begin;
}

/// Every reference to a class looks like a header, so only a long chain is convincing.
Address ChunkWalker::resume_after(AddressRange rest) {
  constexpr std::size_t kConvincingChain = 16;
  const auto first_chain_in = [&](AddressRange search, Address bound) {
    for (Address start = search.begin; start < search.end; start += kWord) {
      const Address end = follow({start, bound}, kConvincingChain);
      if (end == bound || (end != start && room_at({end, bound}) != 0)) return start;
    }
    return search.end;
  };
  Address damage = rest.begin;
  Address next = rest.end;
  if (!vm_.memory().view(damage).empty())
    next = first_chain_in({damage + kWord, rest.end}, rest.end);
  // The fault may lie with the length of the array before: then objects inside it lead here too.
  const HeapObject last = count_ != 0 ? objects_[count_ - 1] : HeapObject();
  if (last.address + last.bytes == damage && vm_.classes()[last.class_id].is_array) {
    const Address inside = first_chain_in({last.address + kArrayHeaderBytes, damage}, next);
    if (inside < damage && is_filled({inside, next})) {
      --count_;
      damage = last.address;
      next = inside;
    }
  }
  skipped_.push_back({damage, next});
  return next;
}

Finding ChunkWalker::explain(Address address) const {
  const auto header = vm_.memory().try_read<std::array<std::uint8_t, kArrayHeaderBytes>>(address);
  if (!header) {
    return {FindingKind::missing_memory, Severity::inconclusive, address,
            fmt::format("the heap at {} is {}", address,
                        describe(vm_.memory().presence(address + kArrayHeaderBytes - 1)))};
  }
  const Headers::Rule* rule = headers_.view().rule_of(header->data());
  if (rule == nullptr) {
    return {FindingKind::bad_class_pointer, Severity::corrupt, address,
            fmt::format("the header at {} is {:#x}, which is no class", address,
                        load<std::uint64_t>(header->data()))};
  }
  const JavaClass& type = vm_.classes()[rule->class_id];
  return {type.is_array ? FindingKind::bad_array_length : FindingKind::bad_size, Severity::corrupt,
          address,
          fmt::format("the {} at {} has a {} that does not fit the objects around it", type.name,
                      address, type.is_array ? "length" : "size")};
}

}  // namespace vmcore::native_image
