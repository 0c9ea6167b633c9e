#include "vmcore/memory/address_space.hpp"

#include <algorithm>

#include "vmcore/base/error.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

/// The first of the sorted, disjoint `parts` that ends after `address`.
template <class Part>
auto first_ending_after(const std::vector<Part>& parts, Address address) {
  return std::ranges::upper_bound(parts, address, {},
                                  [](const Part& part) { return part.range.end; });
}

Segment clipped(Segment segment, AddressRange bounds) {
  const Address begin = std::max(segment.range.begin, bounds.begin);
  if (segment.data != nullptr) segment.data += begin - segment.range.begin;
  segment.range = {begin, std::min(segment.range.end, bounds.end)};
  return segment;
}

}  // namespace

AddressSpace::AddressSpace(std::vector<Segment> segments) {
  std::ranges::stable_sort(segments, {}, [](const Segment& part) { return part.range.begin; });
  Address covered;
  for (const Segment& whole : segments) {
    if (whole.range.empty() || whole.range.end <= covered) continue;
    const Segment& segment = segments_.emplace_back(clipped(whole, {covered, whole.range.end}));
    covered = segment.range.end;
    if (segment.data == nullptr) continue;
    if (!runs_.empty() && runs_.back().range.end == segment.range.begin &&
        runs_.back().data + runs_.back().range.size() == segment.data) {
      runs_.back().range.end = segment.range.end;
    } else {
      runs_.push_back({segment.range, segment.data});
    }
  }
}

AddressSpace AddressSpace::filled_with(const std::vector<Segment>& patches) const {
  std::vector<Segment> fills;
  const AddressSpace disjoint(patches);
  for (const Segment& patch : disjoint.segments()) {
    for (const Segment& gap : gaps(patch.range)) {
      if (patch.data != nullptr || gap.presence == Presence::unmapped) {
        fills.push_back(clipped(patch, gap.range));
      }
    }
  }
  std::vector<Segment> merged = fills;
  const AddressSpace filling(std::move(fills));
  for (const Segment& segment : segments_) {
    for (const Segment& rest : filling.gaps(segment.range)) {
      merged.push_back(clipped(segment, rest.range));
    }
  }
  return AddressSpace(std::move(merged));
}

const Segment* AddressSpace::segment_at(Address address) const {
  const auto found = first_ending_after(segments_, address);
  return found != segments_.end() && found->range.contains(address) ? &*found : nullptr;
}

Presence AddressSpace::presence(Address address) const {
  const Segment* segment = segment_at(address);
  return segment != nullptr ? segment->presence : Presence::unmapped;
}

std::vector<Segment> AddressSpace::gaps(AddressRange range) const {
  std::vector<Segment> found;
  Address next = range.begin;
  for (auto segment = first_ending_after(segments_, next);
       next < range.end && segment != segments_.end() && segment->range.begin < range.end;
       ++segment) {
    if (next < segment->range.begin) found.push_back({{next, segment->range.begin}});
    if (segment->data == nullptr) found.push_back(clipped(*segment, range));
    next = segment->range.end;
  }
  if (next < range.end) found.push_back({{next, range.end}});
  return found;
}

Bytes AddressSpace::view(Address address) const {
  const auto run = first_ending_after(runs_, address);
  if (run == runs_.end() || address < run->range.begin) return {};
  return {run->data + (address - run->range.begin), run->range.end - address};
}

std::uint64_t AddressSpace::available(Address address, std::uint64_t size) const {
  std::uint64_t count = 0;
  for (Bytes run; count < size && !(run = view(address + count)).empty();) count += run.size();
  return std::min(count, size);
}

Bytes AddressSpace::bytes(Address address, std::uint64_t size,
                          std::vector<std::uint8_t>& scratch) const {
  const Bytes together = view(address);
  if (together.size() >= size) return together.first(size);
  // Checked before allocating, so a wild size costs nothing.
  if (available(address, size) < size) fault(address, size);
  scratch.resize(size);
  try_copy(address, scratch);
  return scratch;
}

bool AddressSpace::try_copy(Address address, std::span<std::uint8_t> out) const {
  while (!out.empty()) {
    const Bytes run = view(address);
    if (run.empty()) return false;
    const std::size_t count = std::min(out.size(), run.size());
    std::memcpy(out.data(), run.data(), count);
    out = out.subspan(count);
    address += count;
  }
  return true;
}

std::int64_t AddressSpace::integer(Address address, unsigned width, bool is_signed) const {
  switch (width) {
    case 1:
      return is_signed ? std::int64_t{read<std::int8_t>(address)} : read<std::uint8_t>(address);
    case 2:
      return is_signed ? std::int64_t{read<std::int16_t>(address)} : read<std::uint16_t>(address);
    case 4:
      return is_signed ? std::int64_t{read<std::int32_t>(address)} : read<std::uint32_t>(address);
    default:
      return read<std::int64_t>(address);
  }
}

std::string AddressSpace::c_string(Address address, std::uint64_t limit) const {
  if (!address) return {};
  std::string text;
  while (text.size() <= limit) {
    const std::string_view run =
        as_text(view(address + text.size())).substr(0, limit + 1 - text.size());
    if (run.empty()) fault(address + text.size(), 1);
    const std::size_t end = run.find('\0');
    text += run.substr(0, end);
    if (end != std::string_view::npos) return from_utf8(text);
  }
  throw CorruptData(address, fmt::format("the string at {} is over {} bytes long", address, limit));
}

void AddressSpace::fault(Address address, std::uint64_t size) const {
  const Address first = address + available(address, size);
  const Presence reason = presence(first);
  const std::string message = fmt::format("{} is {}", first, describe(reason));
  if (reason == Presence::unmapped) throw CorruptData(first, message);
  throw MissingMemory(first, message);
}

std::string_view describe(Presence presence) {
  switch (presence) {
    case Presence::in_core:
      return "in the core";
    case Presence::in_file:
      return "read from a matching file";
    case Presence::not_dumped:
      return "in memory that was not dumped";
    case Presence::cut_off:
      return "in the part of the core that is cut off";
    case Presence::unmapped:
      break;
  }
  return "not in any mapping that the core records";
}

}  // namespace vmcore
