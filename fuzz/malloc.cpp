// glibc's chunks: the input is the heap of one arena, and the heads of its fast bins.
#include "analysis/native/malloc_heap.hpp"
#include "refusals.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vmcore;
  constexpr std::size_t kHeaderBytes = 96;
  if (size < 2 * kHeaderBytes) return 0;
  // Low, so that short words are pointers into it.
  const Address start(4096);
  const AddressRange range{start, start + size};
  const AddressSpace memory({{range, Presence::in_core, data, true}});
  allow_refusal([&] {
    Findings findings;
    find_arenas(memory, range, findings);
    const AddressRange chunks{start + kHeaderBytes, range.end};
    const Arena arena{.address = start,
                      .is_main = (data[0] & 1) != 0,
                      .top = start + load<std::uint16_t>(data + 2),
                      .fast_bins = {start + 16, chunks.begin},
                      .heaps = {{chunks, chunks}}};
    const MallocHeap blocks(memory, {arena}, {}, 1, findings);
    blocks.for_each([&](BlockId id, const Block& block) {
      if (block.content.size() > kWord && blocks.find(block.address) != id) __builtin_trap();
    });
    for (Address at = start; at < range.end; at += kWord) blocks.find(at);
  });
  return 0;
}
