#include "analysis/native/chunk_walk.hpp"

namespace vmcore {
namespace {

constexpr std::uint64_t kPreviousInUse = 1;
constexpr std::uint64_t kNotMainArena = 4;
constexpr std::uint64_t kFlags = 7;
constexpr std::uint64_t kSmallestChunk = 32;

class ChunkWalker {
 public:
  ChunkWalker(const AddressSpace& memory, ChunkRun& run)
      : memory_(memory),
        run_(run),
        has_top_(run.range.contains(run.arena->top)),
        end_(has_top_ ? run.arena->top - run.range.begin : run.range.size()),
        wrong_flags_(kIsMapped | kWord | (run.arena->is_main ? kNotMainArena : 0)) {}

  void walk() {
    std::uint64_t at = 0;
    while (at < end_ && !is_fence(at)) {
      const std::uint64_t size = size_at(at);
      if (size == 0) [[unlikely]] {
        at = skip_damage(at);
        continue;
      }
      constexpr std::uint64_t kPrefetchBytes = 2048;
      __builtin_prefetch(run_.data + std::min(at + kPrefetchBytes, end_));
      // A header that is itself damaged says nothing of the chunk before it.
      const bool is_free = (word(at + size + kWord) & kPreviousInUse) == 0 && is_sound(at + size);
      add(at, is_free && check_free(at, size) ? BlockState::free : BlockState::used);
      at += size;
    }
    if (has_top_) {
      check_top();
      add(end_, BlockState::free);
    }
    run_.starts.push_back((has_top_ ? run_.range.size() : at) / kChunkHeaderBytes);
    run_.starts.shrink_to_fit();
  }

 private:
  std::uint64_t word(std::uint64_t at) const {
    return at + kWord <= run_.range.size() ? load<std::uint64_t>(run_.data + at) : 0;
  }

  /// An older heap ends in headers that are too small for a chunk.
  bool is_fence(std::uint64_t at) const {
    return !has_top_ && end_ - at <= 2 * kSmallestChunk - kChunkHeaderBytes &&
           (word(at + kWord) & ~kFlags) < kSmallestChunk;
  }

  /// Where another user of sbrk() has memory in the main heap, two such headers come before it.
  bool is_before_foreign_memory(std::uint64_t at) const {
    return run_.arena->is_main && (word(at + kWord) & ~kPreviousInUse) == kChunkHeaderBytes &&
           word(at + kChunkHeaderBytes + kWord) == (kChunkHeaderBytes | kPreviousInUse);
  }

  /// Zero unless a valid header is there.
  std::uint64_t size_at(std::uint64_t at) const {
    const std::uint64_t stored = word(at + kWord);
    const std::uint64_t size = stored & ~kFlags;
    return (stored & wrong_flags_) == 0 && size >= kSmallestChunk && size <= end_ - at ? size : 0;
  }

  bool is_top_sound() const {
    return (word(end_ + kWord) & ~kNotMainArena) == ((run_.range.size() - end_) | kPreviousInUse);
  }
  bool is_sound(std::uint64_t at) const {
    return at == end_ ? !has_top_ || is_top_sound()
                      : size_at(at) != 0 || is_fence(at) || is_before_foreign_memory(at);
  }

  void add(std::uint64_t at, BlockState state) {
    run_.starts.push_back(at / kChunkHeaderBytes);
    run_.states.push_back(state);
  }

  /// `before` is the chunk that precedes the one at `at`, if that is not the last one added.
  void note(std::uint64_t at, std::uint64_t offset, std::string what,
            std::optional<std::uint64_t> before = {}) {
    constexpr std::size_t kMostPerHeap = 100;
    if (run_.damage.size() == kMostPerHeap) return;
    const Address begin = run_.range.begin;
    if (!before && !run_.starts.empty()) before = run_.starts.back() * kChunkHeaderBytes;
    run_.damage.push_back({begin + at + offset, begin + at + kChunkHeaderBytes,
                           before ? begin + *before + kChunkHeaderBytes : Address(),
                           std::move(what), run_.arena->is_locked});
  }

  /// Returns whether it is free after all.
  bool check_free(std::uint64_t at, std::uint64_t size) {
    const Address chunk = run_.range.begin + at;
    const bool is_linked =
        memory_.try_read<Address>(Address(word(at + 2 * kWord)) + 3 * kWord) == chunk &&
        memory_.try_read<Address>(Address(word(at + 3 * kWord)) + 2 * kWord) == chunk;
    const bool has_footer = word(at + size) == size;
    if (has_footer && !is_linked && !has_damaged_neighbour(at)) {
      note(at, 2 * kWord, "is free, but its links to the other free blocks have been overwritten");
    } else if (!has_footer) {
      note(at + size, is_linked ? 0 : kWord,
           is_linked ? "has a wrong size for the free block before it"
                     : "says that the block before it is free, which it is not",
           at);
    }
    return has_footer || is_linked;
  }

  /// Whether its own links lead to free chunks, so that it is one of those that does not link back.
  bool has_damaged_neighbour(std::uint64_t at) const {
    const auto leads_to_chunk = [&](std::uint64_t link) {
      const Address other(word(at + link));
      const auto header = memory_.try_read<std::array<std::uint64_t, 2>>(other);
      return header && other.value() % kWord == 0 &&
             (other - run_.arena->address < kArenaBytes ||
              memory_.try_read<std::uint64_t>(other + (header->back() & ~kFlags)) ==
                  (header->back() & ~kFlags));
    };
    return leads_to_chunk(2 * kWord) && leads_to_chunk(3 * kWord);
  }

  void check_top() {
    if (!is_top_sound())
      note(end_, kWord, "is the free rest of its heap, and its size has been overwritten");
  }

  /// Returns the first place from which several chunks follow each other.
  std::uint64_t skip_damage(std::uint64_t at) {
    constexpr int kChain = 8;
    if (!is_before_foreign_memory(at)) note(at, kWord, "has a size that is not valid");
    add(at, BlockState::unparsed);
    for (at += kSmallestChunk; at < end_ && !is_fence(at); at += kChunkHeaderBytes) {
      std::uint64_t next = at;
      int links = 0;
      for (; links < kChain && next < end_ && size_at(next) != 0; ++links) next += size_at(next);
      if (links == kChain || (links != 0 && (next == end_ || is_fence(next)))) break;
    }
    return std::min(at, end_);
  }

  static constexpr std::uint64_t kArenaBytes = 2200;

  const AddressSpace& memory_;
  ChunkRun& run_;
  bool has_top_;
  std::uint64_t end_;  // of the chunks before the top
  std::uint64_t wrong_flags_;
};

}  // namespace

void walk_chunks(const AddressSpace& memory, ChunkRun& run) {
  ChunkWalker(memory, run).walk();
}

}  // namespace vmcore
