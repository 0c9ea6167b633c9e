#include "native_image/code/code_entries.hpp"

#include <algorithm>

#include "native_image/image/pack200.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/stack_limits.hpp"

namespace vmcore::native_image {
namespace {

constexpr std::array<unsigned, 4> kNumberBytes{0, 1, 2, 4};
constexpr std::array<unsigned, 4> kStackMapBytes{0, 0, 2, 4};
constexpr std::uint64_t kBlocksOfLargestMethod = 1U << 14;
enum RecordKind : unsigned { no_record, deoptimization_entry, call_site, method_default };

std::uint32_t read_little_endian(Cursor& stream, unsigned bytes) {
  std::uint32_t number = 0;
  for (unsigned i = 0; i < bytes; ++i)
    number |= std::uint32_t{stream.read<std::uint8_t>()} << 8 * i;
  return number;
}

}  // namespace

/// Nothing unless the block ends where the index says that the next one starts.
std::optional<std::vector<CodeEntry>> CodeEntries::try_block(std::uint64_t block,
                                                             bool is_lazy) const {
  Cursor starts = index_.from(block * 4);
  Cursor stream = entries_.from(starts.read<std::uint32_t>());
  std::vector<CodeEntry> found;
  std::uint32_t size = 0;
  std::uint64_t offset = block * kBlockBytes;
  while (offset < (block + 1) * kBlockBytes) {
    const unsigned flags = stream.read<std::uint8_t>();
    const unsigned distance = stream.read<std::uint8_t>();
    const bool sets_size = (flags & 3) != 0;
    if (sets_size) size = read_little_endian(stream, kNumberBytes.at(flags & 3));
    CodeEntry& entry = found.emplace_back(
        CodeEntry{offset, size & ~7U, sets_size && (size & 1) != 0, (size & 2) != 0});
    stream.skip(kNumberBytes.at(flags >> 2 & 3));  // the exception handler
    entry.has_stack_map = (flags >> 4 & 3) != 0;
    if (const unsigned bytes = kStackMapBytes.at(flags >> 4 & 3); bytes != 0)
      entry.stack_map = read_little_endian(stream, bytes);
    if (flags >> 6 != no_record) entry.frame_record = stream.read<std::uint32_t>();
    entry.is_default = flags >> 6 == method_default;
    if (is_lazy && flags >> 6 == deoptimization_entry) stream.skip(1);
    if (distance == 0) return stream.at_end() ? std::optional(found) : std::nullopt;
    offset += distance;
  }
  const bool meets_next = offset == (block + 1) * kBlockBytes && starts.remaining() >= 4 &&
                          stream.position() == starts.read<std::uint32_t>();
  return meets_next ? std::optional(found) : std::nullopt;
}

std::vector<CodeEntry> CodeEntries::of_block(std::uint64_t block) const {
  // With lazy deoptimization, some entries have one more byte.
  for (const bool is_lazy : {false, true}) {
    if (auto found = try_block(block, is_lazy)) return std::move(*found);
  }
  throw CorruptData(
      index_.address() + block * 4,
      fmt::format("the table of the code at offset {:#x} is not valid", block * kBlockBytes));
}

CodeEntry CodeEntries::at(std::uint64_t offset) const {
  const std::vector<CodeEntry> block = of_block(offset / kBlockBytes);
  return std::ranges::upper_bound(block, offset, {}, &CodeEntry::offset)[-1];
}

std::optional<CodeEntry> CodeEntries::naming(std::uint64_t offset) const {
  const std::uint64_t own = offset / kBlockBytes;
  std::optional<CodeEntry> first;
  bool is_at_start = false;
  for (std::uint64_t back = 0; !is_at_start && back <= std::min(own, kBlocksOfLargestMethod);
       ++back) {
    const std::vector<CodeEntry> block = of_block(own - back);
    for (auto each = block.rbegin(); each != block.rend() && !is_at_start; ++each) {
      if (each->offset > offset) continue;
      if (each->frame_record) first = *each;
      is_at_start = each->starts_method || each->is_default;
    }
  }
  for (std::uint64_t next = own; !first && next < std::min(blocks(), own + kBlocksOfLargestMethod);
       ++next) {
    for (const CodeEntry& each : of_block(next)) {
      if (each.offset <= offset) continue;
      if (each.starts_method) return std::nullopt;
      if (each.frame_record) return each;
    }
  }
  return first;
}

std::pair<std::uint64_t, std::uint64_t> CodeEntries::extent_of_method(std::uint64_t offset) const {
  const std::uint64_t own = offset / kBlockBytes;
  const std::uint64_t lowest = own - std::min(own, kBlocksOfLargestMethod);
  const std::uint64_t beyond = std::min(blocks(), own + kBlocksOfLargestMethod);
  std::optional<std::uint64_t> begin;
  for (std::uint64_t block = own + 1; !begin && block-- > lowest;) {
    for (const CodeEntry& each : of_block(block)) {
      if (each.starts_method && each.offset <= offset) begin = each.offset;
    }
  }
  for (std::uint64_t block = own; block < beyond; ++block) {
    for (const CodeEntry& each : of_block(block)) {
      if (each.starts_method && each.offset > offset) return {begin.value_or(offset), each.offset};
    }
  }
  return {begin.value_or(offset), beyond * kBlockBytes};
}

std::vector<StackSlot> decode_stack_map(Cursor map) {
  std::vector<StackSlot> slots;
  std::uint64_t offset = 0;
  std::uint64_t left = StackLimits::kValues;
  for (bool is_first = true;; is_first = false) {
    const std::int64_t gap = read_signed(map);
    const std::int64_t count = read_signed(map);
    if (gap == 0 && count == 0) return slots;
    const std::uint64_t size = count < 0 ? 0 - static_cast<std::uint64_t>(count) : count;
    left -= checked_count(static_cast<std::int64_t>(size + 1), left, map.address(),
                          "the size of a stack map");
    // One reference, and the places of the pointers that were derived from it.
    const bool has_derived = gap < 0 && !is_first;
    offset += has_derived ? ~gap : gap;
    for (std::uint64_t i = 0; i < (has_derived ? 1 : size); ++i, offset += kWord)
      slots.push_back({static_cast<std::int64_t>(offset), count < 0});
    for (std::uint64_t i = 0; has_derived && i < size; ++i) read_signed(map);
  }
}

}  // namespace vmcore::native_image
