#include "hotspot/jfr/statics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/only_match.hpp"
#include "vmcore/elf/loaded_image.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::int64_t kYear2001 = 1'000'000'000'000'000'000;

bool is_recent_instant(std::int64_t nanoseconds) {
  return nanoseconds > kYear2001 && nanoseconds < 5 * kYear2001;
}

}  // namespace

RecorderStatics::RecorderStatics(const Vm& vm) : vm_(vm) {
  constexpr std::uint64_t kMostWords = 1U << 22;
  const auto image = elf::LoadedImage::of(vm.memory(), vm.libjvm());
  if (!image) throw CorruptData(vm.libjvm().range.begin, "libjvm's header cannot be read");
  for (const elf::ImageSegment& segment : image->loaded_segments()) {
    if (!segment.writable) continue;
    for (Address at(align_up(segment.range.begin.value(), kWord));
         at < segment.range.end && words_.size() < kMostWords; at += kWord) {
      words_.push_back(vm.memory().try_read<std::uint64_t>(at).value_or(0));
      if (is_outside_libjvm(Address(words_.back()))) targets_.emplace_back(words_.back());
    }
  }
  std::ranges::sort(targets_);
  targets_.erase(std::ranges::unique(targets_).begin(), targets_.end());
}

bool RecorderStatics::is_outside_libjvm(Address address) const {
  if (!address || address.value() % kWord != 0 || vm_.libjvm().range.contains(address))
    return false;
  const Segment* segment = vm_.memory().segment_at(address);
  return segment != nullptr && segment->writable && !segment->executable;
}

void RecorderStatics::find_chunk(RecorderStatus& status) const {
  // A variable points to the JfrChunkWriter, and one of that's members to the chunk.
  OnlyMatch<ChunkStart> start;
  for (const Address writer : targets_) {
    const auto members = vm_.memory().try_read<std::array<Address, 16>>(writer);
    if (!members) continue;
    // It starts with its buffer's start, position and end, and then has the buffer itself.
    const std::array<Address, 16>& at = *members;
    if (!at[0] || at[0] != at[3] || at[2] != at[5] || at[0] >= at[2]) continue;
    for (const Address member : *members) {
      if (!is_outside_libjvm(member)) continue;
      if (const std::optional<ChunkStart> found = read_chunk(member)) start.offer(*found);
    }
  }
  if (const std::optional<ChunkStart> found = start.get()) {
    status.start_ns = found->nanoseconds;
    status.start_ticks = found->ticks;
  }
}

std::optional<RecorderStatics::ChunkStart> RecorderStatics::read_chunk(Address address) const {
  const auto words = vm_.memory().try_read<std::array<std::int64_t, 5>>(address);
  if (!words) return std::nullopt;
  // The two in the middle changed places when JfrChunkState became JfrChunk.
  auto [next_path, ticks, previous_ticks, start, previous_start] = *words;
  if (is_recent_instant(previous_ticks)) std::swap(previous_ticks, start);
  const bool is_first = previous_start == 0 || previous_start == -1;
  if ((next_path != 0 && !is_outside_libjvm(Address(next_path))) || !is_recent_instant(start) ||
      !(is_first || is_recent_instant(previous_start)) || ticks <= 0 || ticks >= kYear2001 ||
      previous_ticks < -1 || previous_ticks > ticks) {
    return std::nullopt;
  }
  return ChunkStart{start, ticks};
}

std::optional<std::int64_t> RecorderStatics::fast_ticks_per_second() const {
  // JfrTimeConverter has a factor and its inverse for each clock. Those of the system's are one.
  const auto factor = [&](std::size_t index) { return std::bit_cast<double>(words_[index]); };
  OnlyMatch<std::int64_t> rate;
  bool may_be_unused = false;
  for (std::size_t i = 0; i + 4 <= words_.size(); ++i) {
    for (const std::size_t system : {0, 2}) {
      if (factor(i + system) != 1 || factor(i + system + 1) != 1) continue;
      const double first = factor(i + 2 - system);
      const double second = factor(i + 3 - system);
      const double gigahertz = std::max(first, second);
      if (gigahertz > 1 && gigahertz < 100 && std::abs(first * second - 1) < 1e-12)
        rate.offer(std::llround(gigahertz * 1e9));
      // The VM leaves them at zero if it does not trust this CPU's counter after all.
      may_be_unused = may_be_unused || (first == 0 && second == 0);
    }
  }
  if (rate.get() || rate.is_ambiguous() || !may_be_unused) return rate.get();
  return 1'000'000'000;
}

}  // namespace vmcore::hotspot
