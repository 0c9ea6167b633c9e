#include "hotspot/frames/stack_colors.hpp"

#include <algorithm>

#include "base/only_match.hpp"
#include "hotspot/frames/frame_layout.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

/// Zero if it has none.
std::uint64_t color_in(const Vm& vm, std::uint64_t word) {
  return frame_layout_of(vm).z_pointers.has_color(word) ? word & 0xffff : 0;
}

/// It is not exported, but is the only C++ object that the thread points to and that points back
/// from this place.
StructPtr find_watermark(const Vm& vm, const Capability& fields, const StructPtr& thread) {
  const auto word_at = [&](Address at) {
    return vm.memory().try_read<Address>(at).value_or(Address());
  };
  const Member owner = fields.member("StackWatermark::_jt");
  const Member state = fields.member("StackWatermark::_state");
  OnlyMatch<Address> watermark;
  for (std::uint64_t end = std::min(fields.size_of("JavaThread"), Limits::kStructBytes);
       end >= kWord; end -= kWord) {
    const StructPtr candidate = thread.follow({end - kWord});
    if (candidate && word_at(candidate.address_of(owner)) == thread.address() &&
        vm.libjvm().range.contains(word_at(candidate.address())) &&
        color_in(vm, candidate.integer(state) >> 1) != 0) {
      watermark.offer(candidate.address());
    }
  }
  if (const std::optional<Address> found = watermark.get()) return vm.at(*found);
  throw InputError(
      FindingKind::missing_field,
      "its ZGC stack watermark was not found, so references in its frames may be stale");
}

}  // namespace

StackColors StackColors::of_thread(const Vm& vm, const Capability& fields,
                                   const StructPtr& thread) {
  const StructPtr watermark = find_watermark(vm, fields, thread);
  // A color, above a bit that says whether all frames have it.
  const auto state =
      static_cast<std::uint64_t>(watermark.integer(fields.member("StackWatermark::_state")));
  StackColors colors;
  colors.stretches_[0] = {color_in(vm, state >> 1)};
  const StructPtr progress = watermark.follow(fields.member("StackWatermark::_iterator"));
  if ((state & 1) != 0 || !progress) return colors;

  colors.stretches_[0].last_sp =
      progress.pointer(fields.member("StackWatermarkFramesIterator::_caller"));
  const std::uint64_t newest =
      checked_count(watermark.integer(fields.member("ZStackWatermark::_old_watermarks_newest")),
                    colors.stretches_.size() - 2, watermark.address(), "the newest watermark");
  const StructPtr earlier = watermark.embedded(fields.member("ZStackWatermark::_old_watermarks"));
  for (std::uint64_t i = 0; i <= newest; ++i) {
    colors.stretches_.at(1 + newest - i) = {
        color_in(vm, earlier.follow_element(2 * i).address().value()),
        earlier.follow_element(2 * i + 1).address()};
  }
  return colors;
}

StackColors StackColors::of_chunk(const Vm& vm, Address data) {
  StackColors colors;
  colors.stretches_[0] = {color_in(vm, vm.memory().read<std::uint64_t>(data))};
  return colors;
}

std::uint64_t StackColors::at(Address sp) const {
  const auto* found = std::ranges::find_if(
      stretches_, [&](const Stretch& each) { return !each.last_sp || sp <= each.last_sp; });
  return found != stretches_.end() ? found->color : 0;
}

}  // namespace vmcore::hotspot
