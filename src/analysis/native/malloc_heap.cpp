#include "analysis/native/malloc_heap.hpp"

#include <algorithm>

#include "vmcore/base/native_limits.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore {
namespace {

constexpr std::uint64_t kLargestRun = std::uint64_t{UINT32_MAX} * kChunkHeaderBytes;
constexpr std::uint64_t kSmallBins = 64;

/// How many lists a thread's cache has, by the size of its chunk in glibc 2.26, 2.30 and 2.42.
std::uint64_t bins_in_thread_cache(std::uint64_t chunk_bytes) {
  constexpr std::uint64_t kBinsWithLargeOnes = 76;
  if (chunk_bytes == 0x250 || chunk_bytes == 0x290) return kSmallBins;
  return chunk_bytes == 0x300 ? kBinsWithLargeOnes : 0;
}

}  // namespace

MallocHeap::MallocHeap(const AddressSpace& memory, std::vector<Arena> arenas,
                       std::span<const AddressRange> may_hold_large_blocks, unsigned jobs,
                       Findings& findings)
    : arenas_(std::move(arenas)) {
  for (const Arena& arena : arenas_) {
    for (const ArenaHeap& heap : arena.heaps) {
      findings.attempt(
          "a heap of malloc",
          [&] {
            const Bytes bytes = memory.view(heap.chunks.begin);
            if (bytes.size() < heap.chunks.size())
              memory.fault(heap.chunks.begin, heap.chunks.size());
            if (heap.chunks.size() > kLargestRun)
              throw InputError(FindingKind::too_large, "it is over the limit of 64 GiB");
            if (heap.chunks.size() >= 2 * kChunkHeaderBytes)
              runs_.push_back({heap.chunks, bytes.data(), &arena});
          },
          FindingKind::bad_malloc_block);
    }
  }
  add_large_blocks(memory, may_hold_large_blocks);
  std::ranges::sort(runs_, {}, [](const ChunkRun& run) { return run.range.begin; });
  const auto overlaps = [](const ChunkRun& kept, const ChunkRun& next) {
    return next.range.begin < kept.range.end;
  };
  runs_.erase(std::unique(runs_.begin(), runs_.end(), overlaps), runs_.end());
  parallel_for(runs_.size(), jobs, [&](std::size_t index, unsigned /*worker*/) {
    if (runs_[index].arena != nullptr) walk_chunks(memory, runs_[index]);
  });
  index_runs();

  for (const Arena& arena : arenas_) {
    for (std::uint64_t bin = 0; bin < arena.fast_bins.size() / kWord; ++bin) {
      const auto chunk = memory.try_read<Address>(arena.fast_bins.begin + bin * kWord);
      if (chunk && *chunk)
        read_free_list(*chunk + kChunkHeaderBytes, BlockState::free, (bin + 2) * kChunkHeaderBytes);
    }
  }
  for_each([&](BlockId /*id*/, const Block& block) {
    if (block.state == BlockState::used && bins_in_thread_cache(block.chunk_bytes) != 0)
      read_thread_cache(block);
  });
  std::ranges::sort(damage_, {}, &MallocDamage::address);
}

/// No list has them. Each starts a page, with a size in pages that is flagged as mapped.
void MallocHeap::add_large_blocks(const AddressSpace& memory,
                                  std::span<const AddressRange> places) {
  Address next;
  for (const AddressRange place : places) {
    next = std::max(next, Address(align_up(place.begin.value(), kSmallestPageBytes)));
    while (place.contains(next)) {
      const Bytes bytes = memory.view(next);
      const bool has_header =
          bytes.size() >= kSmallestPageBytes && load<std::uint64_t>(bytes.data()) == 0;
      const std::uint64_t stored = has_header ? load<std::uint64_t>(&bytes[kWord]) - kIsMapped : 0;
      // From glibc 2.43 on, the size leaves out the header.
      const std::uint64_t size = align_up(stored, kSmallestPageBytes);
      if ((size != stored && size != stored + kChunkHeaderBytes) || size == 0 ||
          size > std::min(bytes.size(), kLargestRun)) {
        next += kSmallestPageBytes;
        continue;
      }
      runs_.push_back({{next, next + size},
                       bytes.data(),
                       nullptr,
                       {0, static_cast<std::uint32_t>(size / kChunkHeaderBytes)},
                       {BlockState::used}});
      next += size;
    }
  }
}

void MallocHeap::index_runs() {
  constexpr std::uint64_t kUnitsPerPage = kSmallestPageBytes / kChunkHeaderBytes;
  for (ChunkRun& run : runs_) {
    if (run.states.size() > NativeLimits::kMallocBlocks - size())
      throw InputError(FindingKind::too_large, fmt::format("there are over {} blocks of malloc",
                                                           NativeLimits::kMallocBlocks));
    first_ids_.push_back(size() + run.states.size());
    run_ends_.push_back(run.range.end);
    std::ranges::move(run.damage, std::back_inserter(damage_));
    std::vector<std::uint32_t>& pages = first_in_page_.emplace_back();
    if (run.arena == nullptr) continue;
    for (std::size_t i = 0; i < run.states.size(); ++i)
      pages.resize((run.starts[i + 1] + kUnitsPerPage - 1) / kUnitsPerPage, i);
  }
  if (!runs_.empty()) bounds_ = {runs_.front().range.begin, runs_.back().range.end};
}

std::size_t MallocHeap::run_of(BlockId id) const {
  return std::ranges::upper_bound(first_ids_, id) - first_ids_.begin() - 1;
}

Block MallocHeap::operator[](BlockId id) const {
  const std::size_t run = run_of(id);
  return block_of(runs_[run], id - first_ids_[run]);
}

std::optional<BlockId> MallocHeap::find_in_runs(Address pointer) const {
  const std::size_t index = std::ranges::upper_bound(run_ends_, pointer) - run_ends_.begin();
  const ChunkRun& run = runs_[index];
  if (pointer < run.range.begin) return std::nullopt;
  const std::uint64_t unit = (pointer - run.range.begin) / kChunkHeaderBytes;
  if (unit >= run.starts.back()) return std::nullopt;
  std::size_t chunk = run.arena != nullptr
                          ? first_in_page_[index][(pointer - run.range.begin) / kSmallestPageBytes]
                          : 0;
  while (run.starts[chunk + 1] <= unit) ++chunk;
  return run.starts[chunk] != unit ? std::optional<BlockId>(first_ids_[index] + chunk)
                                   : std::nullopt;
}

/// The chunks of a fast bin or of a thread's cache look used to their neighbours.
void MallocHeap::read_free_list(Address first, BlockState state, std::uint64_t chunk_bytes) {
  // A fast bin links chunks, and a cache their blocks.
  const std::uint64_t to_block = state == BlockState::free ? kChunkHeaderBytes : 0;
  const auto member_at = [&](Address address) -> std::optional<BlockId> {
    const std::optional<BlockId> id = find(address);
    if (!id) return std::nullopt;
    const Block block = (*this)[*id];
    const bool fits = block.address == address && block.chunk_bytes == chunk_bytes;
    return fits || block.state == BlockState::unparsed ? id : std::nullopt;
  };
  for (std::optional<BlockId> id = member_at(first); id;) {
    const Block block = (*this)[*id];
    const auto note = [&](std::string what) {
      const bool is_first = first_ids_[run_of(*id)] == *id;
      damage_.push_back({block.address, block.address,
                         is_first ? Address() : (*this)[*id - 1].address, std::move(what)});
    };
    if (block.state == BlockState::unparsed || block.content.size() < kWord) return;
    if (block.state != BlockState::used) return note("has been freed twice");
    runs_[run_of(*id)].states[*id - first_ids_[run_of(*id)]] = state;
    // From glibc 2.32 on, a link is mixed with its own address.
    const auto stored = load<std::uint64_t>(block.content.data());
    const std::uint64_t unmixed = stored ^ (block.address.value() >> 12);
    if (stored == 0 || unmixed == 0) return;
    std::optional<BlockId> next = member_at(Address(unmixed + to_block));
    if (!next) next = member_at(Address(stored + to_block));
    if (!next) return note("is free, but its link to the next free block has been overwritten");
    id = next;
  }
}

/// A cache is a block that ends in the heads of lists, each of the next size of chunk.
void MallocHeap::read_thread_cache(const Block& block) {
  const std::uint64_t bins = bins_in_thread_cache(block.chunk_bytes);
  const std::uint64_t count_bytes = block.chunk_bytes == 0x250 ? 1 : 2;
  if (block.content.size() < bins * (count_bytes + kWord)) return;
  const auto head = [&](std::uint64_t bin) {
    return load<Address>(&block.content[bins * count_bytes + bin * kWord]);
  };
  for (std::uint64_t bin = 0; bin < kSmallBins; ++bin) {
    constexpr std::uint8_t kMostCached = 127;
    const std::uint8_t count = block.content[bin * count_bytes];
    // glibc 2.42 counts the room that is left instead.
    const bool is_count_right =
        count <= kMostCached && (bins == kSmallBins ? (count != 0) == static_cast<bool>(head(bin))
                                                    : count != 0 || head(bin));
    const std::optional<BlockId> first = find(head(bin));
    const bool is_head_right =
        !head(bin) || (first && ((*this)[*first].state == BlockState::unparsed ||
                                 ((*this)[*first].address == head(bin) &&
                                  (*this)[*first].chunk_bytes == (bin + 2) * kChunkHeaderBytes)));
    if (!is_count_right || !is_head_right) return;
  }
  // A structure of the program's can have that shape by chance, but not with a link in a list.
  bool has_sound_list = false;
  for (std::uint64_t bin = 0; bin < kSmallBins && !has_sound_list; ++bin) {
    const std::optional<BlockId> first = find(head(bin));
    const Bytes content = first ? (*this)[*first].content : Bytes();
    if (content.size() < kWord) continue;
    const auto stored = load<std::uint64_t>(content.data());
    const std::uint64_t unmixed = stored ^ (head(bin).value() >> 12);
    has_sound_list = unmixed == 0 || find(Address(unmixed)) ||
                     (bins == kSmallBins && (stored == 0 || find(Address(stored))));
  }
  for (std::uint64_t bin = 0; has_sound_list && bin < kSmallBins; ++bin)
    read_free_list(head(bin), BlockState::cached, (bin + 2) * kChunkHeaderBytes);
}

}  // namespace vmcore
