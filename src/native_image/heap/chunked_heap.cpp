#include "native_image/heap/chunked_heap.hpp"

#include <algorithm>
#include <mutex>

#include "memory/read_ahead.hpp"
#include "model/skipped_ranges.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore::native_image {

ChunkedHeap::ChunkedHeap(const Vm& vm)
    : vm_(vm), plan_(read_heap_plan(vm)), regions_(plan_.chunks.begin(), plan_.chunks.end()) {}

const Chunk* ChunkedHeap::chunk_at(Address address) const {
  const auto found = std::ranges::upper_bound(plan_.chunks, address, {}, &Chunk::end);
  return found != plan_.chunks.end() && found->header <= address ? &*found : nullptr;
}

WalkCoverage ChunkedHeap::walk(ObjectSink& sink, unsigned jobs, Findings& findings) const {
  constexpr std::size_t kChunksAhead = 4;
  const std::vector<Chunk>& chunks = plan_.chunks;
  const auto workers =
      static_cast<unsigned>(std::min<std::size_t>(chunks.size(), std::max(jobs, 1U)));
  std::vector walkers(workers, ChunkWalker(vm_, plan_.holes));
  PageLoader loader;
  std::mutex mutex;
  WalkCoverage coverage;
  sink.begin(workers);
  parallel_for(chunks.size(), workers, [&](std::size_t index, unsigned worker) {
    if (index % kChunksAhead == 0 && index + kChunksAhead < chunks.size()) {
      const AddressRange ahead{chunks[index + kChunksAhead].header, chunks.back().end};
      ReadAhead(loader, vm_.memory(), ahead, ahead.end).start();
    }
    ChunkWalker& walker = walkers[worker];
    walker.walk(chunks[index]);
    std::uint64_t bytes = 0;
    for (const HeapObject& object : walker.objects()) bytes += object.bytes;
    if (bytes != 0) sink.take(worker, walker.objects());
    const std::scoped_lock lock(mutex);
    coverage.used_bytes += bytes;
    std::ranges::copy(walker.skipped(), std::back_inserter(coverage.skipped));
  });
  account_for_skips(coverage, vm_.findings(),
                    [&](AddressRange skipped) { findings.add(explain_skip(skipped)); });
  return coverage;
}

Finding ChunkedHeap::explain_skip(AddressRange skipped) const {
  return skip_finding(*this, skipped, ChunkWalker(vm_, {}).explain(skipped.begin));
}

/// While the collector copies, every object and reference can be followed. After that it frees the
/// originals, and moves chunks from list to list.
std::optional<BenignCause> ChunkedHeap::benign_cause_of(AddressRange extent) const {
  if (plan_.lacks_chunks)
    return BenignCause{FindingKind::missing_memory, "when a core lacks some of the heap's chunks"};
  if (vm_.activity().is_moving_chunks) return kWhileChunksMove;
  if (const std::optional<GcState> state = vm_.gc_state())
    return state->kind == GcKind::unknown ? std::optional(kDuringCollection) : std::nullopt;
  const Chunk* chunk = extent.empty() ? nullptr : chunk_at(extent.begin);
  if (chunk == nullptr || !(std::ranges::binary_search(plan_.allocation_tops, extent.end) ||
                            std::ranges::binary_search(plan_.chunks_being_filled, chunk->header)))
    return std::nullopt;
  return kWhileAllocating;
}

std::optional<HeapObject> ChunkedHeap::object_containing(Address address,
                                                         Findings& findings) const {
  const Chunk* chunk = chunk_at(address);
  if (chunk == nullptr) return std::nullopt;
  ChunkWalker walker(vm_, plan_.holes);
  walker.walk(*chunk);
  for (const AddressRange skipped : walker.skipped()) {
    if (skipped.contains(address)) findings.add(explain_skip(skipped));
  }
  const std::span objects = walker.objects();
  const auto after = std::ranges::upper_bound(objects, address, {}, &HeapObject::address);
  return after != objects.begin() && address - after[-1].address < after[-1].bytes
             ? std::optional(after[-1])
             : std::nullopt;
}

void ChunkedHeap::classes_of(std::span<const Address> objects, std::span<ClassId> classes) const {
  std::array<HeapObject, 64> decoded;
  for (std::size_t first = 0; first < objects.size(); first += decoded.size()) {
    const std::size_t count = std::min(decoded.size(), objects.size() - first);
    vm_.headers().decode_many(objects.subspan(first, count), decoded);
    for (std::size_t i = 0; i < count; ++i) classes[first + i] = decoded[i].class_id;
  }
}

bool ChunkedHeap::holds_objects(AddressRange range) const {
  return ChunkWalker(vm_, {}).is_filled(range);
}

}  // namespace vmcore::native_image
