#include "openj9/heap/unfinished_copies.hpp"

#include <algorithm>

#include "openj9/heap/heap_plan.hpp"
#include "openj9/objects.hpp"
#include "openj9/threads/thread_list.hpp"

namespace vmcore::openj9 {

UnfinishedCopies::UnfinishedCopies(const Vm& vm) {
  constexpr std::uint64_t kInnermostBytes = 2048;
  const HeapPlan plan = read_heap_plan(vm);
  const Member preserved = vm.capability("blocks").member("MM_ForwardedHeader::_preserved");
  for (const ThreadRecord& record : vm.thread_list()) {
    if (record.os_thread == nullptr || record.vm_state == 0) continue;
    // An MM_ForwardedHeader starts with the object's address.
    for (std::uint64_t at = 0; at < kInnermostBytes; at += kWord) {
      const Address place = record.os_thread->registers.sp + at;
      const Address original = vm.memory().try_read<Address>(place).value_or(Address());
      const Address copy =
          plan.space_at(original) != nullptr ? vm.objects().current(original) : original;
      const auto starts_with_it = [&](const OpenBuffer& each) { return each.range.begin == copy; };
      if (copy != original && std::ranges::any_of(plan.buffers, starts_with_it) &&
          std::ranges::count(ranges_, copy, &AddressRange::begin) == 0 &&
          finish(vm, original,
                 vm.memory().try_read<std::uint64_t>(place + preserved.offset).value_or(0)))
        break;
    }
  }
}

bool UnfinishedCopies::finish(const Vm& vm, Address original, std::uint64_t header) {
  const Objects& objects = vm.objects();
  const HeaderBits& bits = objects.bits();
  const std::uint64_t word = objects.format().bytes == kWord ? header : header & UINT32_MAX;
  const JavaClass* type = vm.classes().at(Address(word & ~bits.flags));
  if (type == nullptr || (word & (bits.hole | bits.forwarded)) != 0) return false;
  // Without this, the copy would be taken for one that has just grown.
  if ((word & bits.moved) != 0) header |= bits.hashed;
  const Bytes rest = vm.memory().view(original + kWord);
  // With compressed references, an array's length was overwritten too.
  const bool has_length = type->is_array && objects.format().array_length_offset < kWord;
  const std::optional<ObjectHeader> found = objects.header_as(
      *type, original, (word & bits.moved) != 0,
      has_length ? std::optional(static_cast<std::int32_t>(header >> 32)) : std::nullopt);
  if (!found || found->outside_bytes != 0 || found->bytes - kWord > rest.size()) return false;
  const Address copy = objects.current(original);
  ranges_.push_back({copy, copy + found->bytes});
  patches_.push_back({{copy, copy + kWord},
                      Presence::in_core,
                      reinterpret_cast<const std::uint8_t*>(&headers_.emplace_back(header)),
                      true});
  patches_.push_back({{copy + kWord, copy + found->bytes}, Presence::in_core, rest.data(), true});
  return true;
}

AddressSpace UnfinishedCopies::finished_in(const AddressSpace& memory) const {
  std::vector<Segment> segments = memory.segments();
  for (const Segment& patch : patches_) {
    const auto covering = std::ranges::find_if(segments, [&](const Segment& each) {
      return each.data != nullptr && each.range.contains(patch.range.begin) &&
             patch.range.end <= each.range.end;
    });
    if (covering == segments.end()) continue;
    Segment after = *covering;
    after.data += patch.range.end - after.range.begin;
    after.range.begin = patch.range.end;
    covering->range.end = patch.range.begin;
    segments.push_back(patch);
    segments.push_back(after);
    std::erase_if(segments, [](const Segment& each) { return each.range.empty(); });
  }
  return AddressSpace(std::move(segments));
}

}  // namespace vmcore::openj9
