#include "hotspot/jfr/buffers.hpp"

#include <algorithm>
#include <limits>

#include "hotspot/objects/references.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::hotspot {
namespace {

class BufferScan {
 public:
  explicit BufferScan(const Vm& vm) : BufferScan(vm.memory(), vm.capability("jfr")) {}

  void scan(AddressRange range) {
    constexpr std::uint64_t kMallocAlignment = 16;
    for (Address next(align_up(range.begin.value(), kMallocAlignment)); range.contains(next);) {
      const Bytes bytes = memory_.view(next);
      const std::uint64_t size = std::min<std::uint64_t>(bytes.size(), range.end - next);
      budget_ += 2 * size;
      for (std::uint64_t at = 0; at < size; at += kMallocAlignment) {
        for (const std::uint64_t pos : pos_offsets_) {
          if (pos + end_ > bytes.size() - at) continue;
          const std::uint64_t extra =
              load<std::uint16_t>(&bytes[at + pos + header_size_]) - pos - end_;
          if (extra == 0 || extra == string_extra_) check(next + at, bytes.subspan(at), pos, extra);
        }
      }
      next += align_up(std::max<std::uint64_t>(size, 1), kMallocAlignment);
    }
  }

  std::vector<FlightRecorder::Buffer> take() { return std::move(buffers_); }

 private:
  BufferScan(const AddressSpace& memory, const Capability& fields)
      : memory_(memory),
        pos_offsets_{offset(fields, "JfrBuffer::pos_when_singly_linked"),
                     offset(fields, "JfrBuffer::pos_when_doubly_linked")},
        top_(offset(fields, "JfrBuffer::top_from_pos")),
        size_(offset(fields, "JfrBuffer::size_from_pos")),
        header_size_(offset(fields, "JfrBuffer::header_size_from_pos")),
        end_(std::max(offset(fields, "JfrBuffer::end_from_pos"), header_size_ + 2)),
        smallest_for_events_(offset(fields, "JfrBuffer::smallest_for_events")),
        string_extra_(offset(fields, "JfrStringPoolBuffer::extra_bytes")) {}

  static std::uint64_t offset(const Capability& fields, std::string_view key) {
    return static_cast<std::uint16_t>(fields.constant(key));
  }

  void check(Address header, Bytes bytes, std::uint64_t pos_offset, std::uint64_t extra) {
    constexpr std::uint64_t kSizeUnit = 64;
    const auto word = [&](std::uint64_t from_pos) {
      return memory_.try_read<std::uint64_t>(header + pos_offset + from_pos).value_or(0);
    };
    const std::uint64_t header_bytes = pos_offset + end_ + extra;
    const Address start = header + header_bytes;
    const Address pos(word(0));
    if (pos <= start || pos - start > word(size_) || word(size_) % kSizeUnit != 0) return;
    // Or else any aligned pointer would pass for a size.
    if (word(size_) > std::numeric_limits<std::uint32_t>::max()) return;
    // The top is null while a thread is moving the buffer's content.
    const Address top(word(top_));
    if ((top && (top < start || top > pos)) || header_bytes > bytes.size()) return;
    const std::uint64_t used = std::min<std::uint64_t>(pos - start, bytes.size() - header_bytes);
    // Real buffers do not overlap.
    if (used == 0 || used > budget_) return;
    // A small one holds checkpoints, which start with a zero, or a queue of classes. Such a queue
    // can pass for events.
    if (word(size_) < smallest_for_events_ && bytes[header_bytes] != 0) return;
    budget_ -= used;
    buffers_.push_back({start, bytes.subspan(header_bytes, used), extra != 0});
  }

  const AddressSpace& memory_;
  std::array<std::uint64_t, 2> pos_offsets_;
  std::uint64_t top_;
  std::uint64_t size_;
  std::uint64_t header_size_;
  std::uint64_t end_;
  std::uint64_t smallest_for_events_;
  std::uint64_t string_extra_;
  std::uint64_t budget_ = 0;
  std::vector<FlightRecorder::Buffer> buffers_;
};

/// In the order of their addresses.
std::vector<AddressRange> ranges_without_buffers(const Vm& vm) {
  std::vector<AddressRange> ranges;
  Findings ignored;  // the scan only takes longer
  ignored.attempt("the heap and the stacks", [&] {
    ranges.push_back(vm.references().heap_range());
    for (const ThreadRecord& thread : vm.thread_list()) {
      // A damaged size must not hide other memory.
      const Segment* segment = vm.memory().segment_at(thread.stack.end - 1);
      if (segment != nullptr)
        ranges.push_back({std::max(thread.stack.begin, segment->range.begin), thread.stack.end});
    }
  });
  std::ranges::sort(ranges, {}, &AddressRange::begin);
  return ranges;
}

}  // namespace

std::vector<FlightRecorder::Buffer> find_recorder_buffers(const Vm& vm, Findings& findings) {
  const std::vector<AddressRange> skipped = ranges_without_buffers(vm);
  auto skip = skipped.begin();
  BufferScan scan(vm);
  std::uint64_t lost = 0;
  for (const Segment& segment : vm.memory().segments()) {
    if (!segment.writable || segment.executable) continue;
    const auto take = [&](AddressRange range) {
      if (segment.presence == Presence::in_core) scan.scan(range);
      if (segment.presence == Presence::cut_off) lost += range.size();
    };
    Address next = segment.range.begin;
    for (; skip != skipped.end() && skip->begin < segment.range.end; ++skip) {
      take({next, skip->begin});
      next = std::max(next, skip->end);
      if (skip->end > segment.range.end) break;
    }
    take({next, segment.range.end});
  }
  if (lost != 0) {
    findings.add({FindingKind::missing_memory, Severity::inconclusive, Address(),
                  fmt::format("{} that may hold events are cut off the core; copy it again",
                              human_bytes(lost))});
  }
  return scan.take();
}

}  // namespace vmcore::hotspot
