#include "vmcore/analysis/native/native_memory.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <unordered_map>
#include "analysis/native/block_holders.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/model/parts/vitals.hpp"

namespace vmcore {
namespace {

constexpr std::size_t kAreas = static_cast<std::size_t>(Area::unknown) + 1;

std::string advise_on_fragmentation(const MallocUse& use) {
  constexpr std::uint64_t kWorthAdvice = 64U << 20;
  constexpr std::size_t kManyArenas = 8;
  if (use.held_back_bytes < std::max(kWorthAdvice, use.used_bytes / 4)) return {};
  std::string advice =
      fmt::format("malloc holds back {} that is free.", human_bytes(use.held_back_bytes));
  if (use.trimmable_bytes >= use.held_back_bytes / 4) {
    advice += fmt::format(
        " Trimming would give back {}: run `jcmd PID System.trim_native_heap`, or set "
        "-XX:TrimNativeHeapInterval.",
        human_bytes(use.trimmable_bytes));
  }
  if (use.arenas.size() > kManyArenas)
    advice += fmt::format(
        " It is spread over {} arenas; MALLOC_ARENA_MAX=2 in the environment lets threads share "
        "it.",
        use.arenas.size());
  return advice;
}

MallocUse measure_malloc(const MemoryLayout& layout, std::uint64_t page_bytes) {
  const MallocHeap& blocks = layout.blocks();
  MallocUse use;
  for (const Arena& arena : blocks.arenas())
    use.arenas.push_back({arena.address, arena.system_bytes});
  std::array<BlockSizeClass, 64> sizes;
  blocks.for_each([&](BlockId /*id*/, const Block& block) {
    if (block.arena == nullptr) use.used_bytes += block.chunk_bytes;
    if (block.state == BlockState::cached) use.cached_bytes += block.chunk_bytes;
    if (block.state == BlockState::used) {
      BlockSizeClass& size = sizes.at(std::bit_width(block.chunk_bytes - 1));
      ++size.count;
      size.bytes += block.chunk_bytes;
    } else if (block.state == BlockState::free) {
      ArenaUse& arena = use.arenas[block.arena - blocks.arenas().data()];
      arena.free_bytes += block.chunk_bytes;
      arena.used_bytes -= std::min(arena.used_bytes, block.chunk_bytes);
      const AddressRange chunk = block.chunk();
      use.held_back_bytes +=
          chunk.size() < page_bytes ? chunk.size() : layout.touched().bytes_in(chunk);
      use.trimmable_bytes +=
          layout.touched().bytes_in({Address(align_up(chunk.begin.value() + 6 * kWord, page_bytes)),
                                     Address(chunk.end.value() / page_bytes * page_bytes)});
    }
  });
  for (const ArenaUse& arena : use.arenas) {
    use.used_bytes += arena.used_bytes;
    use.free_bytes += arena.free_bytes;
  }
  for (std::size_t bits = 0; bits < sizes.size(); ++bits) {
    use.blocks += sizes[bits].count;
    if (sizes[bits].count != 0)
      use.sizes.push_back({std::uint64_t{1} << bits, sizes[bits].count, sizes[bits].bytes});
  }
  use.advice = advise_on_fragmentation(use);
  return use;
}

/// The innermost object that is on every path to most of the owners' bytes, or else the largest
/// owner.
Address holder_of_most(const HeapGraph& graph,
                       std::vector<std::pair<std::uint64_t, Address>> owners) {
  constexpr std::size_t kSamples = 2000;
  constexpr unsigned kMostSteps = 64;
  std::ranges::sort(owners, std::greater());
  std::unordered_map<Address, std::uint64_t> held;
  std::uint64_t total = 0;
  const std::size_t stride = owners.size() / kSamples + 1;
  const auto for_each_holder = [&](const auto& visit) {
    for (std::size_t i = 0; i < owners.size(); i += stride) {
      Address at = owners[i].second;
      for (unsigned step = 0; at && step < kMostSteps; ++step, at = graph.dominator(at))
        visit(at, owners[i].first, step);
    }
  };
  for_each_holder([&](Address at, std::uint64_t bytes, unsigned step) {
    held[at] += bytes;
    total += step == 0 ? bytes : 0;
  });
  Address best = owners.front().second;
  unsigned nearest = kMostSteps;
  for_each_holder([&](Address at, std::uint64_t /*bytes*/, unsigned step) {
    if (step < nearest && held[at] > total / 2) std::tie(best, nearest) = std::pair(at, step);
  });
  return best;
}

std::vector<NativeOwner> group_owners(const Runtime& runtime, const HeapGraph* graph,
                                      std::span<const BlockClaim> claims,
                                      std::span<const std::uint64_t> claimed_bytes) {
  constexpr std::size_t kMostPathsFound = 8;
  constexpr std::uint64_t kWorthAPath = 1U << 20;
  std::map<ClassId, NativeOwner> by_class;
  std::unordered_map<Address, std::uint64_t> by_object;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (!claims[i].owns()) continue;
    NativeOwner& owner = by_class[claims[i].class_id];
    owner.java_class = &runtime.classes()[claims[i].class_id];
    const std::uint64_t is_new = by_object.contains(claims[i].object) ? 0 : 1;
    by_object[claims[i].object] += claimed_bytes[i];
    owner.count += is_new;
    owner.bytes += claimed_bytes[i];
    owner.garbage_count += claims[i].is_garbage ? is_new : 0;
    owner.garbage_bytes += claims[i].is_garbage ? claimed_bytes[i] : 0;
  }
  std::vector<NativeOwner> owners;
  owners.reserve(by_class.size());
  for (auto& [id, owner] : by_class) owners.push_back(std::move(owner));
  std::ranges::stable_sort(owners, std::greater(), &NativeOwner::bytes);
  for (NativeOwner& owner : std::span(owners).first(std::min(owners.size(), kMostPathsFound))) {
    if (graph == nullptr || owner.bytes - owner.garbage_bytes < kWorthAPath) continue;
    std::vector<std::pair<std::uint64_t, Address>> live;
    for (const BlockClaim& claim : claims) {
      if (claim.owns() && claim.class_id == owner.java_class->id && !claim.is_garbage &&
          by_object[claim.object] != 0)
        live.emplace_back(std::exchange(by_object[claim.object], 0), claim.object);
    }
    const Paths found = find_paths(*graph, holder_of_most(*graph, std::move(live)), 1);
    if (!found.paths.empty()) owner.path = found.paths.front();
  }
  return owners;
}

std::vector<Mapping> measure_mappings(const MemoryLayout& layout) {
  std::vector<Mapping> mappings = layout.mappings();
  std::set<std::pair<std::string_view, std::uint64_t>> seen;
  for (Mapping& each : mappings) {
    const bool is_heap_file =
        each.area == Area::java_heap && each.file != nullptr && each.file->deleted;
    if (!is_heap_file ||
        seen.emplace(each.file->path, each.file->offset_of(each.segment.range.begin)).second)
      each.bytes = layout.private_bytes_of(each);
  }
  return mappings;
}

/// Buffers are blocks of malloc, so what they have is taken from its two areas.
void add_areas(MemoryLayout& layout, std::span<const Block> buffers, NativeMemory& result) {
  // A buffer is cleared when it is made, so even its zeros are touched.
  std::vector<AddressRange> cleared;
  for (const Block& each : buffers) cleared.push_back(each.chunk());
  if (!layout.touched().is_exact()) layout.touched().add(std::move(cleared));
  std::array<AreaUse, kAreas> areas;
  const auto use_of = [&](Area area) -> AreaUse& {
    return areas.at(static_cast<std::size_t>(area));
  };
  for (const Mapping& each : measure_mappings(layout)) {
    use_of(each.area).reserved_bytes += each.reserved_bytes;
    use_of(each.area).bytes += each.bytes;
    if (each.file == nullptr || each.file->is_elf || !each.file->deleted)
      result.anonymous_bytes += each.bytes;
  }
  for (const Block& each : buffers) {
    AreaUse& from = use_of(each.arena != nullptr ? Area::malloc_arenas : Area::malloc_large_blocks);
    const AreaUse moved{.reserved_bytes = std::min(from.reserved_bytes, each.chunk_bytes),
                        .bytes = std::min(from.bytes, layout.touched().bytes_in(each.chunk()))};
    from.reserved_bytes -= moved.reserved_bytes;
    from.bytes -= moved.bytes;
    use_of(Area::direct_buffers).reserved_bytes += moved.reserved_bytes;
    use_of(Area::direct_buffers).bytes += moved.bytes;
  }
  for (std::size_t i = 0; i < kAreas; ++i) {
    if (areas[i].reserved_bytes != 0)
      result.areas.push_back({static_cast<Area>(i), areas[i].reserved_bytes, areas[i].bytes});
  }
  std::ranges::stable_sort(result.areas, std::greater(), &AreaUse::bytes);
}

void note_damage(const MallocHeap& blocks, Findings& findings) {
  if (blocks.damage().empty()) return;
  const MallocDamage& first = blocks.damage().front();
  findings.add(
      {first.is_arena_locked ? FindingKind::inside_malloc : FindingKind::bad_malloc_block,
       Severity::inconclusive, first.address,
       fmt::format("the malloc block at {} {}, so blocks may be missed", first.block, first.what)});
}

}  // namespace

std::string_view name_of(Area area) {
  constexpr std::array<std::string_view, kAreas> kNames{
      "java_heap",      "gc_structures", "metaspace",     "code_cache",
      "vm_other",       "thread_stacks", "malloc_arenas", "malloc_large_blocks",
      "direct_buffers", "mapped_files",  "libraries",     "unknown"};
  return kNames.at(static_cast<std::size_t>(area));
}

std::string_view name_of(BlockLook look) {
  constexpr std::array kNames{"data", "zeros", "text", "cxx_object", "library_pointer"};
  return kNames.at(static_cast<std::size_t>(look));
}

std::uint64_t NativeMemory::bytes_of(Area area) const {
  const auto found = std::ranges::find(areas, area, &AreaUse::area);
  return found != areas.end() ? found->bytes : 0;
}

std::uint64_t bytes_outside_the_vm(const NativeMemory& native) {
  std::uint64_t bytes = 0;
  for (const Area area : {Area::thread_stacks, Area::malloc_arenas, Area::malloc_large_blocks,
                          Area::direct_buffers, Area::unknown})
    bytes += native.bytes_of(area);
  return bytes;
}

std::string describe(const UnreferencedBlocks& blocks) {
  constexpr std::array kLooks{"", " with zeros", " with text", " with a C++ ",
                              " with a pointer into "};
  return fmt::format("{} of {}{}{}", counted(blocks.count, "block"),
                     counted(blocks.block_bytes, "byte"),
                     kLooks.at(static_cast<std::size_t>(blocks.look)), blocks.name);
}

Mappings list_mappings(const Process& process, const Runtime* runtime, unsigned jobs,
                       Findings& findings) {
  const MemoryLayout layout(process, runtime, jobs, findings);
  Mappings mappings{.all = measure_mappings(layout), .is_exact = layout.touched().is_exact()};
  std::map<std::string_view, MappedFileUse> by_path;
  for (const Mapping& each : mappings.all) {
    if (each.file == nullptr) continue;
    MappedFileUse& use = by_path[each.file->path];
    use = {each.file->path, use.mappings + 1, use.reserved_bytes + each.reserved_bytes,
           use.bytes + each.bytes};
  }
  for (auto& [path, use] : by_path) mappings.files.push_back(std::move(use));
  std::ranges::stable_sort(mappings.files, std::greater(), [](const MappedFileUse& each) {
    return std::pair(each.mappings, each.reserved_bytes);
  });
  return mappings;
}

NativeMemory account_native_memory(const Process& process, const Runtime* runtime,
                                   const HeapGraph* graph, unsigned jobs, Findings& findings) {
  MemoryLayout layout(process, runtime, jobs, findings);
  const MallocHeap& blocks = layout.blocks();
  NativeMemory result{.is_exact = layout.touched().is_exact(),
                      .allocator = std::string(name_allocator(process))};
  std::vector<Block> buffers;
  if (!blocks.arenas().empty()) {
    note_damage(blocks, findings);
    result.malloc = measure_malloc(layout, process.page_bytes);
    std::vector<BlockClaim> claims;
    const bool knows_owners =
        runtime == nullptr || findings.attempt("the Java owners of native memory", [&] {
          claims = find_block_claims(*runtime, blocks, graph, jobs, findings);
        });
    const std::vector<std::uint32_t> holders = find_block_holders(layout, claims);
    std::vector<std::uint64_t> claimed_bytes(claims.size());
    blocks.for_each([&](BlockId id, const Block& block) {
      if (block.state == BlockState::used && holders[id] == kHeldNatively)
        result.held_natively_bytes += block.chunk_bytes;
      if (block.state == BlockState::used && holders[id] < claims.size())
        claimed_bytes[holders[id]] += block.chunk_bytes;
    });
    for (const BlockClaim& claim : claims) {
      if (claim.rank < BlockClaim::kHasItsStart &&
          is_buffer_class(runtime->classes()[claim.class_id]))
        buffers.push_back(blocks[claim.block]);
    }
    if (runtime != nullptr) result.owners = group_owners(*runtime, graph, claims, claimed_bytes);
    if (knows_owners && layout.has_every_heap())
      result.unreferenced = group_unreferenced(layout, holders);
    for (const UnreferencedBlocks& each : result.unreferenced)
      result.unreferenced_bytes += each.bytes();
  }
  add_areas(layout, buffers, result);
  if (runtime != nullptr && runtime->has(Part::vitals)) {
    findings.attempt("Native Memory Tracking", [&] {
      result.tracked = runtime->vitals().tracked_memory(result.bytes_of(Area::thread_stacks));
    });
  }
  return result;
}

}  // namespace vmcore
