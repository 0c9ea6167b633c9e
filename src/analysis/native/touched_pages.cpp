#include "analysis/native/touched_pages.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include <utility>
#include "vmcore/base/parallel.hpp"
#include "vmcore/memory/descriptor.hpp"

namespace vmcore {
namespace {

bool is_all_zeros(const std::uint8_t* bytes, std::uint64_t size) {
  return bytes[0] == 0 && std::memcmp(bytes, bytes + 1, size - 1) == 0;
}

/// Nothing unless the core is a plain file with holes.
std::optional<std::vector<AddressRange>> ranges_between_holes(const Process& process) {
  const Bytes core = process.core->bytes();
  const Descriptor file(open(process.core->path().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  constexpr std::uint64_t kStatBlockBytes = 512;
  if (!file || fstat(file.get(), &status) != 0 || std::cmp_not_equal(status.st_size, core.size()) ||
      status.st_blocks * kStatBlockBytes >= core.size())
    return std::nullopt;
  std::vector<AddressRange> ranges;
  for (const Segment& segment : process.memory.segments()) {
    if (segment.presence != Presence::in_core) continue;
    const off_t start = segment.data - core.data();
    // Only the kernel starts each segment at a page, and makes holes of just the untouched ones.
    if (start % process.page_bytes != 0) return std::nullopt;
    const off_t end = start + static_cast<off_t>(segment.range.size());
    for (off_t at = lseek(file.get(), start, SEEK_DATA); at >= 0 && at < end;) {
      const off_t hole = std::clamp(lseek(file.get(), at, SEEK_HOLE), at + 1, end);
      ranges.push_back({segment.range.begin + (at - start), segment.range.begin + (hole - start)});
      at = hole < end ? lseek(file.get(), hole, SEEK_DATA) : end;
    }
  }
  return ranges;
}

std::vector<AddressRange> ranges_that_are_not_zero(const Process& process, unsigned jobs) {
  constexpr std::uint64_t kPieceBytes = 64U << 20;
  std::vector<Segment> pieces;
  for (const Segment& segment : process.memory.segments()) {
    for (std::uint64_t at = 0; segment.presence == Presence::in_core && at < segment.range.size();
         at += kPieceBytes) {
      const Address begin = segment.range.begin + at;
      pieces.push_back({{begin, begin + std::min(kPieceBytes, segment.range.size() - at)},
                        segment.presence,
                        segment.data + at});
    }
  }
  std::vector<std::vector<AddressRange>> found(pieces.size());
  parallel_for(pieces.size(), jobs, [&](std::size_t index, unsigned /*worker*/) {
    const Segment& piece = pieces[index];
    std::vector<AddressRange>& ranges = found[index];
    for (std::uint64_t at = 0; at < piece.range.size(); at += process.page_bytes) {
      const std::uint64_t size = std::min(process.page_bytes, piece.range.size() - at);
      if (is_all_zeros(piece.data + at, size)) continue;
      const Address page = piece.range.begin + at;
      if (ranges.empty() || ranges.back().end != page) ranges.push_back({page, page});
      ranges.back().end += size;
    }
  });
  std::vector<AddressRange> all;
  for (const std::vector<AddressRange>& each : found)
    all.insert(all.end(), each.begin(), each.end());
  return all;
}

}  // namespace

TouchedPages::TouchedPages(const Process& process, unsigned jobs) {
  std::optional<std::vector<AddressRange>> ranges = ranges_between_holes(process);
  is_exact_ = ranges.has_value();
  add(ranges ? std::move(*ranges) : ranges_that_are_not_zero(process, jobs));
}

void TouchedPages::add(std::vector<AddressRange> ranges) {
  ranges.insert(ranges.end(), ranges_.begin(), ranges_.end());
  std::ranges::sort(ranges, {}, &AddressRange::begin);
  ranges_.clear();
  for (const AddressRange range : ranges) {
    if (ranges_.empty() || ranges_.back().end < range.begin) ranges_.push_back(range);
    ranges_.back().end = std::max(ranges_.back().end, range.end);
  }
  bytes_before_.assign(1, 0);
  for (const AddressRange range : ranges_)
    bytes_before_.push_back(bytes_before_.back() + range.size());
}

std::uint64_t TouchedPages::bytes_below(Address address) const {
  const auto next = std::ranges::upper_bound(ranges_, address, {}, &AddressRange::end);
  return bytes_before_[next - ranges_.begin()] +
         (next != ranges_.end() ? AddressRange{next->begin, address}.size() : 0);
}

std::uint64_t TouchedPages::bytes_in(AddressRange range) const {
  return range.empty() ? 0 : bytes_below(range.end) - bytes_below(range.begin);
}

std::vector<AddressRange> TouchedPages::parts_of(AddressRange range) const {
  std::vector<AddressRange> parts;
  for (auto each = std::ranges::upper_bound(ranges_, range.begin, {}, &AddressRange::end);
       each != ranges_.end() && each->begin < range.end; ++each)
    parts.push_back({std::max(each->begin, range.begin), std::min(each->end, range.end)});
  return parts;
}

std::uint64_t bytes_that_are_not_zero(const Process& process, const Segment& segment) {
  std::uint64_t bytes = 0;
  for (std::uint64_t at = 0; at + process.page_bytes <= segment.range.size();
       at += process.page_bytes)
    bytes += is_all_zeros(segment.data + at, process.page_bytes) ? 0 : process.page_bytes;
  return bytes;
}

std::uint64_t estimate_anonymous_bytes(const Process& process,
                                       const std::function<bool(Address)>& is_skipped) {
  // Odd in pages, so that it does not meet the same place of every stack.
  const std::uint64_t stride =
      (1021 / (process.page_bytes / kSmallestPageBytes) | 1) * process.page_bytes;
  const auto counts = [&](Address address) {
    return process.module_at(address) == nullptr && !is_skipped(address);
  };
  std::uint64_t bytes = 0;
  if (const auto exact = ranges_between_holes(process)) {
    for (const AddressRange range : *exact) bytes += counts(range.begin) ? range.size() : 0;
    return bytes;
  }
  std::uint64_t at = 0;
  for (const Segment& segment : process.memory.segments()) {
    if (segment.presence != Presence::in_core || !counts(segment.range.begin)) continue;
    for (; at < segment.range.size(); at += stride) {
      if (!is_all_zeros(segment.data + at, std::min(process.page_bytes, segment.range.size() - at)))
        bytes += stride;
    }
    at -= segment.range.size();
  }
  return bytes;
}

}  // namespace vmcore
