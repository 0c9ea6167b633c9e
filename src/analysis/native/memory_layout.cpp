#include "analysis/native/memory_layout.hpp"

#include <algorithm>
#include <unordered_set>

#include "vmcore/elf/loaded_image.hpp"
#include "vmcore/model/parts/vitals.hpp"

namespace vmcore {
namespace {

VmMemoryMap memory_map_of(const Runtime& runtime, Findings& findings) {
  if (runtime.has(Part::vitals)) return runtime.vitals().memory_map(findings);
  VmMemoryMap vm;
  if (!runtime.has(Part::heap)) return vm;
  const std::uint64_t page = runtime.process().page_bytes;
  findings.attempt("the heap", [&] {
    for (const HeapRegion& region : runtime.heap().regions())
      vm.java_heap.push_back({region.start - region.start.value() % page,
                              Address(align_up(region.end.value(), page))});
    for (const JavaClass& each : runtime.classes()) {
      if (!runtime.gc().is_in_heap(each.address)) vm.metadata.push_back(each.address);
    }
  });
  return vm;
}

}  // namespace

MemoryLayout::MemoryLayout(const Process& process, const Runtime* runtime, unsigned jobs,
                           Findings& findings)
    : process_(process), touched_(process, jobs) {
  const AddressSpace& memory = process.memory;
  const VmMemoryMap vm = runtime != nullptr ? memory_map_of(*runtime, findings) : VmMemoryMap();
  // From what is known exactly to what is known by its mapping, which the kernel may have joined to
  // the next.
  for (const AddressRange range : vm.code_cache) claim(range, Area::code_cache);
  for (const AddressRange range : vm.stacks) claim(range, Area::thread_stacks);
  std::vector<const Segment*> with_metadata;
  with_metadata.reserve(vm.metadata.size());
  for (const Address address : vm.metadata) with_metadata.push_back(memory.segment_at(address));
  std::ranges::sort(with_metadata);
  with_metadata.erase(std::ranges::unique(with_metadata).begin(), with_metadata.end());
  std::erase(with_metadata, nullptr);
  for (const Segment* segment : with_metadata) {
    if (const Module* archive = process.module_at(segment->range.begin);
        archive != nullptr && !archive->is_elf) {
      for (const FileMapping& mapping : archive->mappings) {
        if (runtime == nullptr || !runtime->gc().is_in_heap(mapping.range.begin))
          claim(mapping.range, Area::metaspace);
      }
    }
  }
  for (const AddressRange range : vm.java_heap) claim(range, Area::java_heap);
  claim_files();
  claim_other_stacks();
  read_malloc(jobs, findings);
  for (const Segment* segment : with_metadata)
    claim_reservation(segment->range.begin, Area::metaspace);

  constexpr unsigned kStepsToTables = 4;
  if (const std::optional<BlockId> collector = blocks_.find(vm.collector))
    claim_what_is_reached({blocks_[*collector].content}, kStepsToTables, Area::gc_structures);
  const Bytes variables = memory.view(Address(align_up(vm.variables.begin.value(), kWord)));
  claim_what_is_reached({variables.first(std::min(variables.size(), vm.variables.size()))}, 2,
                        Area::vm_other);
  list_mappings();
}

std::vector<AddressRange> MemoryLayout::unclaimed(AddressRange range) const {
  std::vector<AddressRange> parts;
  auto next = claims_.upper_bound(range.begin);
  if (next != claims_.begin()) range.begin = std::max(range.begin, std::prev(next)->second.end);
  for (; next != claims_.end() && next->first < range.end; ++next) {
    if (range.begin < next->first) parts.push_back({range.begin, next->first});
    range.begin = next->second.end;
  }
  if (!range.empty()) parts.push_back(range);
  return parts;
}

void MemoryLayout::claim(AddressRange range, Area area) {
  for (const AddressRange part : unclaimed(range)) claims_[part.begin] = {part.end, area};
}

void MemoryLayout::claim_reservation(Address start, Area area) {
  const AddressSpace& memory = process_.memory;
  const Segment* segment = memory.segment_at(start);
  const std::vector<AddressRange> parts = unclaimed({start, segment->range.end});
  if (parts.empty()) return;
  claim(parts.front(), area);
  if (parts.front().end != segment->range.end) return;
  if (const Segment* behind = memory.segment_at(segment->range.end);
      behind != nullptr && !behind->readable) {
    const std::vector<AddressRange> rest = unclaimed(behind->range);
    if (!rest.empty() && rest.front().begin == behind->range.begin) claim(rest.front(), area);
  }
}

void MemoryLayout::claim_files() {
  for (const Module& module : process_.modules) {
    // ZGC maps one file of memory for its heap, in some releases three times.
    const bool is_heap = module.name().starts_with("memfd:java_heap");
    const Area area = module.is_elf ? Area::libraries
                      : is_heap     ? Area::java_heap
                                    : Area::mapped_files;
    for (const FileMapping& mapping : module.mappings) claim(mapping.range, area);
    const auto image = module.is_elf ? elf::LoadedImage::of(process_.memory, module) : std::nullopt;
    if (!image || image->loaded_segments().empty()) continue;
    // Its variables that start as zeros follow what the file has.
    const AddressRange data = image->loaded_segments().back().range;
    if (module.range.contains(data.begin))
      claim({data.begin, Address(align_up(data.end.value(), process_.page_bytes))}, area);
  }
}

void MemoryLayout::claim_other_stacks() {
  for (const OsThread& thread : process_.threads) {
    const Segment* segment = process_.memory.segment_at(thread.registers.sp);
    if (segment == nullptr) continue;
    // The C library's record of a thread tops its stack, and pages that cannot be read guard it.
    AddressRange stack = segment->range;
    if (stack.contains(thread.thread_pointer))
      stack.end = std::min(stack.end,
                           Address(align_up(thread.thread_pointer.value(), process_.page_bytes)));
    const Segment* guard = process_.memory.segment_at(stack.begin - 1);
    const bool has_guard = guard != nullptr && !guard->readable;
    if (has_guard)
      stack.begin = stack.begin - (guard->range.size() <= kLargestPageBytes ? guard->range.size()
                                                                            : process_.page_bytes);
    // A handler's stack may be a block of malloc.
    if (has_guard || segment->range.contains(thread.thread_pointer) || thread.tid == process_.pid)
      claim(stack, Area::thread_stacks);
  }
}

void MemoryLayout::read_malloc(unsigned jobs, Findings& findings) {
  if (name_allocator(process_) != "glibc") return;
  Findings of_malloc;
  std::vector<Arena> arenas = find_arenas(process_.memory, variables_of_glibc(process_), of_malloc);
  for (const Arena& arena : arenas) {
    for (const ArenaHeap& heap : arena.heaps) claim(heap.reserved, Area::malloc_arenas);
  }
  std::vector<AddressRange> places;
  for (const Segment& segment : process_.memory.segments()) {
    if (!segment.writable) continue;
    for (const AddressRange part : unclaimed(segment.range))
      std::ranges::copy(touched_.parts_of(part), std::back_inserter(places));
  }
  of_malloc.attempt("malloc's blocks", [&] {
    blocks_ = MallocHeap(process_.memory, std::move(arenas), places, jobs, of_malloc);
  });
  has_every_heap_ = of_malloc.complete();
  findings.add_all(of_malloc);
  for (const ChunkRun& run : blocks_.runs()) {
    if (run.arena == nullptr) claim(run.range, Area::malloc_large_blocks);
  }
}

/// The VM does not say which mappings are its own, but its small records point to their starts.
void MemoryLayout::claim_what_is_reached(std::vector<Bytes> from, unsigned steps, Area area) {
  constexpr std::uint64_t kLargestRecord = 8U << 10;
  constexpr std::size_t kMostRecords = 20'000;
  std::unordered_set<BlockId> seen;
  std::vector<Address> starts;
  for (unsigned step = 0; step <= steps; ++step) {
    for (const Bytes record : std::exchange(from, {})) {
      for (std::size_t at = 0; at + kWord <= record.size(); at += kWord) {
        const auto word = load<Address>(&record[at]);
        if (const std::optional<BlockId> id = blocks_.find(word)) {
          const Block block = blocks_[*id];
          if (block.state == BlockState::used && block.chunk_bytes <= kLargestRecord &&
              seen.size() < kMostRecords && seen.insert(*id).second)
            from.push_back(block.content);
        } else if (word && word.value() % process_.page_bytes == 0 &&
                   process_.memory.segment_at(word) != nullptr &&
                   !unclaimed({word, word + 1}).empty()) {
          starts.push_back(word);
        }
      }
    }
  }
  // A record also points to the end of its table, where another's memory may start.
  std::ranges::sort(starts);
  for (const Address start : starts) {
    const auto before = claims_.lower_bound(start);
    const bool follows_own = before != claims_.begin() && std::prev(before)->second.end == start &&
                             std::prev(before)->second.area == area;
    if (!follows_own || std::ranges::equal_range(starts, start).size() > 1)
      claim_reservation(start, area);
  }
}

void MemoryLayout::list_mappings() {
  for (const Segment& segment : process_.memory.segments()) claim(segment.range, Area::unknown);
  for (const Segment& segment : process_.memory.segments()) {
    for (auto each = std::prev(claims_.upper_bound(segment.range.begin));
         each != claims_.end() && each->first < segment.range.end; ++each) {
      Segment part = segment;
      part.range = {std::max(each->first, segment.range.begin),
                    std::min(each->second.end, segment.range.end)};
      if (part.data != nullptr) part.data += part.range.begin - segment.range.begin;
      const bool continues =
          part.range.begin != segment.range.begin && mappings_.back().area == each->second.area;
      if (!continues)
        mappings_.push_back({{each->second.area}, part, process_.module_at(part.range.begin)});
      mappings_.back().segment.range.end = part.range.end;
      mappings_.back().reserved_bytes += part.range.size();
    }
  }
}

std::uint64_t MemoryLayout::private_bytes_of(const Mapping& mapping) const {
  const Segment& segment = mapping.segment;
  const Module* module = mapping.file;
  if (module == nullptr) return touched_.bytes_in(segment.range);
  if (segment.presence != Presence::in_core) return 0;
  // Shared memory is named like a file that was deleted. The kernel dumps it without holes.
  if (module->deleted && !module->is_elf && segment.writable)
    return bytes_that_are_not_zero(process_, segment);
  std::shared_ptr<const MappedFile> file = module->file;
  const bool may_be_written = segment.writable || mapping.area == Area::metaspace;
  if (!file && !module->is_elf && may_be_written)
    Findings().attempt("a mapped file", [&] { file = std::make_shared<MappedFile>(module->path); });
  if (!file)
    return segment.writable && mapping.area != Area::mapped_files ? touched_.bytes_in(segment.range)
                                                                  : 0;
  // The kernel dumps all of a private mapping, of which the process has changed only some pages.
  const auto in_file =
      std::ranges::upper_bound(module->mappings, segment.range.begin, {},
                               [](const FileMapping& each) { return each.range.end; });
  const std::uint64_t offset = in_file->file_offset + (segment.range.begin - in_file->range.begin);
  const Bytes original =
      file->bytes().subspan(std::min<std::uint64_t>(offset, file->bytes().size()));
  std::uint64_t bytes = 0;
  for (std::uint64_t at = 0;
       !segment.executable && at < std::min(segment.range.size(), original.size());
       at += process_.page_bytes) {
    const std::uint64_t size =
        std::min({process_.page_bytes, segment.range.size() - at, original.size() - at});
    if (std::memcmp(segment.data + at, &original[at], size) != 0) bytes += process_.page_bytes;
  }
  return bytes;
}

}  // namespace vmcore
