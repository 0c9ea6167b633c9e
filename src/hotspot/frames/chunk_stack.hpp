#pragma once

#include <bit>

#include "hotspot/vm.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {

/// The stack inside a jdk.internal.vm.StackChunk.
struct ChunkStack {
  /// What the collector keeps about the chunk, such as its bitmap, starts at the end.
  AddressRange whole;
  AddressRange frames;
  bool has_bitmap = false;
};

ChunkStack stack_of_chunk(const Object& chunk);

/// Calls `visit(slot)` for each of `slots` that the chunk's bitmap marks as a reference.
template <class Visit>
void for_each_marked_slot(const Vm& vm, const ChunkStack& chunk, AddressRange slots,
                          const Visit& visit) {
  const unsigned width = vm.reference_bytes();
  const AddressRange inside{std::max(slots.begin, chunk.whole.begin),
                            std::min(slots.end, chunk.whole.end)};
  if (inside.empty()) return;
  const std::uint64_t end = (inside.end - chunk.whole.begin + width - 1) / width;
  for (std::uint64_t bit = (inside.begin - chunk.whole.begin + width - 1) / width; bit < end;) {
    const std::uint64_t rest =
        vm.memory().read<std::uint64_t>(chunk.whole.end + bit / 64 * kWord) >> (bit % 64);
    bit += rest != 0 ? std::countr_zero(rest) : 64 - bit % 64;
    if (rest != 0 && bit < end) visit(chunk.whole.begin + bit++ * width);
  }
}

}  // namespace vmcore::hotspot
