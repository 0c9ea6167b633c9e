#include "analysis/native/arenas.hpp"

#include <algorithm>

#include "base/only_match.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/native_limits.hpp"
#include "vmcore/elf/loaded_image.hpp"

namespace vmcore {
namespace {

// From an arena's field `top`. What lies before that has changed, and what follows has not.
constexpr std::uint64_t kLastBin = 127 * 2 * kWord;
constexpr std::uint64_t kNextArena = kLastBin + 4 * kWord;
// Heaps are aligned to their greatest size, which is 4 pages under glibc.malloc.hugetlb.
constexpr std::array<std::uint64_t, 3> kHeapSizes{64U << 20, 8U << 20, 4ULL << 30};
constexpr std::uint64_t kFastBinBytes = 10 * kWord;
constexpr std::array<std::uint64_t, 3> kTopOffsets{8, 8 + kFastBinBytes, 16 + kFastBinBytes};

Address word_or_null(const AddressSpace& memory, Address at) {
  return memory.try_read<Address>(at).value_or(Address());
}

/// The last bin is never used.
bool ends_with_empty_bin(const AddressSpace& memory, Address top_field) {
  const Address bin = top_field + kLastBin;
  return word_or_null(memory, bin) == bin - 2 * kWord &&
         word_or_null(memory, bin + kWord) == bin - 2 * kWord;
}

struct MainArena {
  Address address;
  std::uint64_t top_offset = 0;
  bool operator==(const MainArena&) const = default;
};

/// Its link leads to itself, or to an arena at the start of a heap.
std::optional<MainArena> find_main_arena(const AddressSpace& memory, AddressRange variables) {
  constexpr std::uint64_t kMostBytes = 1U << 20;
  OnlyMatch<MainArena> found;
  for (std::uint64_t at = 0; at < std::min(variables.size(), kMostBytes); at += kWord) {
    const Address top = Address(align_up(variables.begin.value(), kWord)) + at;
    if (!ends_with_empty_bin(memory, top)) continue;
    const Address next = word_or_null(memory, top + kNextArena);
    for (const std::uint64_t offset : kTopOffsets) {
      const bool is_in_heap =
          word_or_null(memory, Address(next.value() & ~(kSmallestPageBytes - 1))) == next;
      if (next &&
          (next == top - offset || (is_in_heap && ends_with_empty_bin(memory, next + offset) &&
                                    !ends_with_empty_bin(memory, next + offset + 2 * kWord))))
        found.offer({top - offset, offset});
    }
  }
  return found.get();
}

class ArenaReader {
 public:
  ArenaReader(const AddressSpace& memory, MainArena main) : memory_(memory), main_(main) {
    // glibc 2.23 put a count of threads before the size, which is at least one step of brk.
    constexpr std::uint64_t kSmallestHeap = 128U << 10;
    const auto word =
        memory.read<std::uint64_t>(main.address + main.top_offset + kNextArena + 2 * kWord);
    size_offset_ = main.top_offset + kNextArena + (word >= kSmallestHeap ? 2 : 3) * kWord;
  }

  Address next_after(Address arena) const {
    return memory_.pointer(arena + main_.top_offset + kNextArena);
  }

  Arena read(Address address) const {
    const Address top_field = address + main_.top_offset;
    if (!ends_with_empty_bin(memory_, top_field))
      throw CorruptData(
          address, fmt::format("the list of malloc's arenas leads to {}, where none is", address));
    Arena arena{.address = address,
                .is_main = address == main_.address,
                .is_locked = memory_.read<std::int32_t>(address) != 0,
                .top = memory_.pointer(top_field),
                .system_bytes = memory_.read<std::uint64_t>(address + size_offset_)};
    if (main_.top_offset > kFastBinBytes) arena.fast_bins = {top_field - kFastBinBytes, top_field};
    if (arena.system_bytes != 0) arena.is_main ? add_main_heap(arena) : add_heaps(arena);
    return arena;
  }

 private:
  void add_main_heap(Arena& arena) const {
    constexpr std::uint32_t kNotContiguous = 2;
    if ((memory_.read<std::uint32_t>(arena.address + 4) & kNotContiguous) != 0) {
      throw InputError(
          FindingKind::unsupported_vm,
          "malloc's main arena is in pieces that it keeps no list of, as when brk has failed");
    }
    // The size of the top chunk is what an overrun hits most often, so the mapping is trusted more.
    const Segment* segment = memory_.segment_at(arena.top);
    if (segment == nullptr) memory_.fault(arena.top, kWord);
    const Address by_top =
        arena.top + (memory_.read<std::uint64_t>(arena.top + kWord) & ~std::uint64_t{7});
    const bool is_plausible = by_top.value() % kSmallestPageBytes == 0 && by_top > arena.top &&
                              memory_.segment_at(by_top - 1) != nullptr &&
                              arena.top - (by_top - arena.system_bytes) < arena.system_bytes;
    const Address end = is_plausible ? by_top : segment->range.end;
    const Address begin = end - arena.system_bytes;
    if (!AddressRange{begin, end}.contains(arena.top) || arena.system_bytes < kSmallestPageBytes ||
        memory_.segment_at(begin) == nullptr)
      throw CorruptData(
          arena.address,
          fmt::format("the size of malloc's main arena at {} has been overwritten", arena.address));
    arena.heaps.push_back({{begin, end}, {Address(align_up(begin.value(), 2 * kWord)), end}});
  }

  void add_heaps(Arena& arena) const {
    struct HeapInfo {
      Address arena, previous;
      std::uint64_t bytes;
    };
    const auto heap_around_top = [&](std::uint64_t size) {
      return Address(arena.top.value() & ~(size - 1));
    };
    const auto* fitting = std::ranges::find_if(kHeapSizes, [&](std::uint64_t size) {
      const auto info = memory_.try_read<HeapInfo>(heap_around_top(size));
      return info && info->arena == arena.address &&
             arena.top - heap_around_top(size) < info->bytes;
    });
    const std::uint64_t heap_bytes = fitting != kHeapSizes.end() ? *fitting : kHeapSizes.front();
    const Address first(arena.address.value() & ~(kSmallestPageBytes - 1));
    arena.system_bytes = 0;
    const Address after_arena(
        align_up((arena.address + size_offset_ + 2 * kWord).value(), 2 * kWord));
    ChainGuard guard("the list of an arena's heaps", NativeLimits::kMallocHeaps);
    for (Address at = heap_around_top(heap_bytes); guard.visit(at);) {
      const auto info = memory_.read<HeapInfo>(at);
      if (info.arena != arena.address || info.bytes > heap_bytes ||
          at.value() % kSmallestPageBytes != 0)
        throw CorruptData(
            at, fmt::format("the header of malloc's heap at {} has been overwritten", at));
      arena.heaps.push_back(
          {{at, at + heap_bytes},
           {at == first ? after_arena : at + (arena.address - first), at + info.bytes}});
      arena.system_bytes += info.bytes;
      at = info.previous;
    }
  }

  const AddressSpace& memory_;
  MainArena main_;
  std::uint64_t size_offset_ = 0;
};

bool is_glibc(const Module& module) {
  return module.name() == "libc.so.6" || module.name().starts_with("libc-2.");
}

}  // namespace

std::string_view name_allocator(const Process& process) {
  for (const std::string_view name : {"jemalloc", "tcmalloc", "mimalloc", "musl"}) {
    const auto is_its_library = [&](const Module& each) {
      const std::string_view file = each.name();
      return each.is_elf &&
             (file.starts_with(fmt::format("lib{}", name)) ||
              (name == "musl" && (file.starts_with("ld-musl") || file.starts_with("libc.musl") ||
                                  each.path.ends_with("musl/libc.so"))));
    };
    if (std::ranges::any_of(process.modules, is_its_library)) return name;
  }
  return std::ranges::any_of(process.modules, is_glibc) ? "glibc" : "unknown";
}

AddressRange variables_of_glibc(const Process& process) {
  for (const Module& module : process.modules) {
    const auto image =
        is_glibc(module) ? elf::LoadedImage::of(process.memory, module) : std::nullopt;
    if (image && !image->loaded_segments().empty()) return image->loaded_segments().back().range;
  }
  return {};
}

std::vector<Arena> find_arenas(const AddressSpace& memory, AddressRange variables,
                               Findings& findings) {
  std::vector<Arena> arenas;
  findings.attempt(
      "malloc's arenas",
      [&] {
        const std::optional<MainArena> main = find_main_arena(memory, variables);
        if (!main) {
          throw InputError(FindingKind::missing_memory,
                           "the main arena was not found among the C library's variables, which "
                           "may be missing from the core or damaged");
        }
        const ArenaReader reader(memory, *main);
        ChainGuard guard("the list of malloc's arenas", NativeLimits::kMallocHeaps);
        Address at = main->address;
        do {
          findings.attempt(
              "an arena of malloc", [&] { arenas.push_back(reader.read(at)); },
              FindingKind::bad_malloc_block);
          at = reader.next_after(at);
        } while (at != main->address && guard.visit(at));
      },
      FindingKind::bad_malloc_block);
  return arenas;
}

}  // namespace vmcore
