#include "native_image/heap/heap_plan.hpp"

#include <algorithm>
#include <map>

#include "native_image/heap/chunk_walker.hpp"
#include "native_image/heap/spaces.hpp"
#include "native_image/threads/thread_list.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::native_image {
namespace {

class HeapPlanner {
 public:
  explicit HeapPlanner(const Vm& vm) : vm_(vm) {}

  HeapPlan plan() && {
    for (const Chunk& chunk : vm_.image_heap().chunks()) chunks_.emplace(chunk.header, chunk);
    const std::vector<Space> spaces = read_spaces(vm_);
    for (const Space& space : spaces) {
      add_list(space.name, space.aligned, true, space.kind);
      add_list(space.name, space.unaligned, false, space.kind);
    }
    bool is_any_running = false;
    // Threads may be lost with the core's end, and their TLABs with them.
    plan_.lacks_chunks = vm_.process().bytes_cut_off != 0;
    damage_.attempt("the TLABs", [&] {
      for (const IsolateThread& thread : vm_.thread_list().threads()) {
        is_any_running |= thread.is_running;
        add_tlab(thread);
      }
    });
    for (const Address first : shared_eden_chunks(vm_)) {
      add_list("eden", {first}, true, RegionKind::eden);
      if (is_any_running) note_allocation_in(first);
    }
    if (vm_.is_in_gc_pause()) leave_out_unfinished_copy(spaces);
    for (const auto& [header, chunk] : chunks_) add_unless_overlapping(chunk);
    std::ranges::sort(plan_.holes, {}, &AddressRange::begin);
    std::ranges::sort(plan_.allocation_tops);
    note_chunks_being_filled();
    const bool is_moving_chunks = vm_.activity().is_moving_chunks;
    if (is_moving_chunks) {
      damage_.add({kWhileChunksMove.kind, Severity::inconclusive, Address(),
                   "a thread was moving chunks of the heap between lists, and one may be missing"});
    }
    for (Finding& finding : damage_.list()) {
      plan_.lacks_chunks |= finding.kind == FindingKind::missing_memory;
      if (vm_.is_in_gc_pause() && finding.severity == Severity::corrupt)
        kDuringCollection.apply(finding);
      if (is_moving_chunks && finding.severity == Severity::corrupt)
        kWhileChunksMove.apply(finding);
      vm_.findings().add(std::move(finding));
    }
    return std::move(plan_);
  }

 private:
  /// What lies behind a damaged chunk is reached from the other end.
  void add_list(std::string_view owner, ChunkList list, bool is_aligned, RegionKind kind) {
    const auto follow = [&](Address start, Address Chunk::* link) {
      Address reached;
      ChainGuard guard("the list", Limits::kRegions);
      for (Address address = start; guard.visit(address);) {
        reached = address;
        auto known = chunks_.find(address);
        if (known == chunks_.end())
          known =
              chunks_.emplace(address, read_chunk(vm_.image(), address, is_aligned, kind)).first;
        address = known->second.*link;
      }
      return reached;
    };
    const bool is_whole = damage_.attempt(
        fmt::format("the chunks of {}", owner),
        [&] {
          const Address reached = follow(list.first, &Chunk::next);
          // The collector links a chunk before it makes it the last.
          if (list.last && reached != list.last && !vm_.is_in_gc_pause())
            throw CorruptData(reached,
                              fmt::format("they end at {}, not at {}", reached, list.last));
        },
        FindingKind::bad_region);
    if (!is_whole) Findings().attempt("the rest", [&] { follow(list.last, &Chunk::previous); });
  }

  void note_allocation_in(Address chunk) {
    if (const auto found = chunks_.find(chunk); found != chunks_.end())
      plan_.allocation_tops.push_back(found->second.top);
  }

  void note_chunks_being_filled() {
    std::vector<Address> words = vm_.activity().allocators_words;
    std::ranges::sort(words);
    for (const Chunk& chunk : plan_.chunks) {
      const auto word = std::ranges::lower_bound(words, chunk.header);
      if (chunk.kind == RegionKind::eden && word != words.end() && *word < chunk.end)
        plan_.chunks_being_filled.push_back(chunk.header);
    }
  }

  void add_tlab(const IsolateThread& thread) {
    const Tlab& tlab = thread.tlab;
    add_list("a TLAB", {tlab.unaligned_chunks}, false, RegionKind::eden);
    if (thread.is_running) {
      note_allocation_in(tlab.unaligned_chunks);
      plan_.allocation_tops.push_back(tlab.top);
    }
    if (tlab.start.value() % vm_.image().chunk_bytes != 0) {
      // It is a slice of a shared chunk, and keeps room for a filler after its end.
      if (tlab.start <= tlab.top && tlab.top <= tlab.end)
        plan_.holes.push_back({tlab.top, tlab.end + kArrayHeaderBytes});
      return;
    }
    damage_.attempt(
        "a TLAB",
        [&] {
          if (!tlab.start) return;
          const Chunk newest =
              read_chunk(vm_.image(), tlab.start, true, RegionKind::eden, tlab.top);
          chunks_.emplace(tlab.start, newest);
          add_list("a TLAB", {newest.next}, true, RegionKind::eden);
        },
        FindingKind::bad_region);
  }

  /// The collector takes room for a copy, fills it, and only then points the original to it. After
  /// the copying eden is released first, and with it the evidence.
  void leave_out_unfinished_copy(std::span<const Space> spaces) {
    const bool is_copying = vm_.gc_state().value_or(GcState()).kind != GcKind::unknown;
    std::map<Address, Address> copied_up_to;  // by chunk
    for (const Space& space : spaces) {
      if (!is_copying && space.kind == RegionKind::eden && !space.aligned.first) return;
      if (space.is_to_space && chunks_.contains(space.aligned.last))
        copied_up_to[space.aligned.last] = chunks_.at(space.aligned.last).start;
    }
    ChunkWalker walker(vm_, {});
    for (const auto& [header, chunk] : chunks_) {
      if (copied_up_to.empty() || chunk.kind == RegionKind::archive) continue;
      walker.walk(chunk);
      for (const Address copy : walker.copies()) {
        const auto found = copied_up_to.find(copy - copy.value() % vm_.image().chunk_bytes);
        if (found != copied_up_to.end())
          found->second = std::max(found->second, copy + vm_.read_header(copy).bytes);
      }
    }
    for (const auto& [header, end] : copied_up_to) {
      // A chunk with a pinned object changes its space whole, and holds more than one.
      Chunk& chunk = chunks_.at(header);
      const std::optional<ObjectHeader> last = vm_.headers().at(end);
      const bool is_more = last && walker.is_filled({end + last->bytes, chunk.top}) &&
                           end + last->bytes < chunk.top && end == chunk.start;
      if (end < chunk.top && !is_more) chunk.top = end;
    }
  }

  void add_unless_overlapping(const Chunk& chunk) {
    if (plan_.chunks.empty() || plan_.chunks.back().end <= chunk.header)
      return plan_.chunks.push_back(chunk);
    damage_.add({FindingKind::bad_region, Severity::corrupt, chunk.header,
                 fmt::format("the chunk at {} lies inside the one at {}", chunk.header,
                             plan_.chunks.back().header)});
  }

  const Vm& vm_;
  std::map<Address, Chunk> chunks_;
  HeapPlan plan_;
  Findings damage_;
};

}  // namespace

HeapPlan read_heap_plan(const Vm& vm) {
  return HeapPlanner(vm).plan();
}

}  // namespace vmcore::native_image
