#include "openj9/heap/heap_plan.hpp"

#include <algorithm>

#include "openj9/threads/thread_list.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {
namespace {

constexpr std::uint64_t kMostSizeClasses = 256;

class RegionReader {
 public:
  explicit RegionReader(const Vm& vm) : vm_(vm), fields_(vm.capability("regions")) {}

  /// The flat collectors keep a list of regions, and the others a table.
  std::vector<Space> read_all() {
    const StructPtr manager =
        vm_.gc_extensions().follow(fields_.member("MM_GCExtensionsBase::heapRegionManager"));
    ChainGuard guard("the list of heap regions", Limits::kRegions);
    for (StructPtr each =
             manager.follow(fields_.member("MM_HeapRegionManager::_auxRegionDescriptorList"));
         guard.visit(each.address());
         each = each.follow(fields_.member("MM_HeapRegionDescriptor::_nextRegion")))
      add(each, 1);
    const std::uint64_t count =
        checked_count(manager.integer(fields_.member("MM_HeapRegionManager::_tableRegionCount")),
                      Limits::kRegions, manager.address(), "the number of heap regions");
    const Address table = manager.pointer(fields_.member("MM_HeapRegionManager::_regionTable"));
    const std::uint64_t stride =
        manager.integer(fields_.member("MM_HeapRegionManager::_tableDescriptorSize"));
    for (std::uint64_t i = 0; i < count;) {
      const StructPtr region = vm_.at(table + i * stride);
      i += region.integer(fields_.member("MM_HeapRegionDescriptor::_isAllocated")) != 0
               ? add(region, count - i)
               : 1;
    }
    std::ranges::sort(spaces_, {}, &Space::start);
    const auto overlap = std::ranges::adjacent_find(
        spaces_, [](const Space& left, const Space& right) { return left.end > right.start; });
    if (overlap != spaces_.end())
      throw CorruptData(overlap->start, fmt::format("two heap regions hold {}", overlap[1].start));
    if (spaces_.empty()) throw CorruptData(manager.address(), "the heap has no regions");
    return std::move(spaces_);
  }

 private:
  /// Returns how many regions of the table it spans.
  std::uint64_t add(const StructPtr& region, std::uint64_t most) {
    const std::uint64_t span = std::max<std::uint64_t>(
        checked_count(region.integer(fields_.member("MM_HeapRegionDescriptor::_regionsInSpan")),
                      most, region.address(), "the span of a heap region"),
        1);
    Space space;
    space.start = region.pointer(fields_.member("MM_HeapRegionDescriptor::_lowAddress"));
    const std::uint64_t bytes =
        region.pointer(fields_.member("MM_HeapRegionDescriptor::_highAddress")) - space.start;
    if (bytes > Limits::kHeapBytes / span || (bytes | space.start.value()) % kWord != 0 ||
        space.start.value() > INT64_MAX) {
      throw CorruptData(region.address(),
                        fmt::format("the heap region at {} has impossible bounds", space.start));
    }
    space.top = space.end = space.start + bytes * span;
    classify(region, space);
    if (bytes != 0) spaces_.push_back(space);
    return span;
  }

  bool is(const StructPtr& region, std::string_view type) const {
    const std::string key = fmt::format("MM_HeapRegionDescriptor__RegionType::{}", type);
    return fields_.has(key) &&
           region.integer(fields_.member("MM_HeapRegionDescriptor::_regionType")) ==
               fields_.constant(key);
  }

  void classify(const StructPtr& region, Space& space) const {
    const auto set = [&](Packing packing, RegionKind kind) {
      space.packing = packing;
      space.kind = kind;
      const bool is_young = kind == RegionKind::eden || kind == RegionKind::survivor;
      space.generation = is_young ? Generation::young : Generation::old;
    };
    if (is(region, "ADDRESS_ORDERED")) {
      set(Packing::linear, kind_of_linear(region));
    } else if (is(region, "BUMP_ALLOCATED")) {
      set(Packing::linear, RegionKind::eden);
      space.top =
          std::clamp(region.follow(fields_.member("MM_HeapRegionDescriptor::_memoryPool"))
                         .pointer(fields_.member("MM_MemoryPoolBumpPointer::_allocatePointer")),
                     space.start, space.end);
    } else if (is(region, "ADDRESS_ORDERED_MARKED") || is(region, "BUMP_ALLOCATED_MARKED")) {
      set(Packing::marked, RegionKind::old);
    } else if (is(region, "SEGREGATED_SMALL")) {
      set(Packing::cells, RegionKind::small);
      space.cell_bytes = cell_bytes_of(region);
      space.top = space.start + space.used().size() / space.cell_bytes * space.cell_bytes;
    } else if (is(region, "SEGREGATED_LARGE")) {
      set(Packing::single, RegionKind::large);
    } else if (is(region, "ARRAYLET_LEAF")) {
      set(Packing::none, RegionKind::arraylet_leaf);
    } else if (is(region, "FREE") || is(region, "RESERVED") || is(region, "ADDRESS_ORDERED_IDLE") ||
               is(region, "BUMP_ALLOCATED_IDLE")) {
      space.top = space.start;
    } else {
      throw CorruptData(region.address(),
                        fmt::format("the heap region at {} is of no known type", space.start));
    }
  }

  RegionKind kind_of_linear(const StructPtr& region) const {
    if (vm_.vm().collector == "balanced") return RegionKind::eden;
    const StructPtr owner =
        region.follow(fields_.member("MM_HeapRegionDescriptor::_memorySubSpace"));
    if (!owner || (owner.integer(fields_.member("MM_MemorySubSpace::_memoryType")) &
                   fields_.constant("J9MemorySegment::MEMORY_TYPE_NEW")) == 0)
      return RegionKind::old;
    const StructPtr nursery = owner.follow(fields_.member("MM_MemorySubSpace::_parent"));
    const auto survivor =
        fields_.optional_member("MM_MemorySubSpaceSemiSpace::_memorySubSpaceSurvivor");
    return nursery && survivor && nursery.pointer(*survivor) == owner.address()
               ? RegionKind::survivor
               : RegionKind::eden;
  }

  std::uint64_t cell_bytes_of(const StructPtr& region) const {
    const std::uint64_t size_class = checked_count(
        region.integer(fields_.member("MM_HeapRegionDescriptorSegregated::_sizeClass")),
        kMostSizeClasses, region.address(), "the size class of a heap region");
    const Address sizes =
        region.follow(fields_.member("MM_HeapRegionDescriptorSegregated::_segregatedSizeClasses"))
            .address_of(fields_.member("OMR_SizeClasses::smallCellSizes"));
    const auto bytes = vm_.memory().read<std::uint64_t>(sizes + size_class * kWord);
    if (bytes == 0 || bytes % kWord != 0)
      throw CorruptData(sizes, fmt::format("a heap region has cells of {} bytes", bytes));
    return bytes;
  }

  const Vm& vm_;
  Capability fields_;
  std::vector<Space> spaces_;
};

class BufferReader {
 public:
  BufferReader(const Vm& vm, HeapPlan& plan)
      : vm_(vm), fields_(vm.capability("buffers")), plan_(plan) {}

  void add_those_of(const ThreadRecord& record) {
    const StructPtr& thread = record.thread;
    is_running_ = record.is_running;
    const std::string& policy = vm_.vm().collector;
    if (policy == "metronome") return add_cell_caches(thread);
    add_tlh(thread, "J9VMThread::heapAlloc", "J9VMThread::heapTop",
            "J9VMThread::allocateThreadLocalHeap");
    add_tlh(thread, "J9VMThread::nonZeroHeapAlloc", "J9VMThread::nonZeroHeapTop",
            "J9VMThread::nonZeroAllocateThreadLocalHeap");
    if (policy == "gencon") add_copy_caches(thread);
  }

 private:
  void add(Address begin, Address end) {
    for (const AddressRange copy : vm_.finished_copies()) {
      if (copy.begin == begin) begin = copy.end;
    }
    const Space* space = plan_.space_at(begin);
    if (space != nullptr && begin < end && end <= space->end &&
        (begin.value() | end.value()) % kWord == 0)
      plan_.buffers.push_back({{begin, end}, is_running_});
  }

  /// To send allocations down the slow path, the VM moves one bound and keeps the real one aside.
  void add_tlh(const StructPtr& thread, std::string_view next, std::string_view top,
               std::string_view kept) {
    if (!fields_.has(next)) return;
    const StructPtr real = thread.embedded(fields_.member(kept));
    const auto bound = [&](std::string_view real_key, std::string_view key) {
      const Address aside =
          fields_.has(real_key) ? real.pointer(fields_.member(real_key)) : Address();
      return aside ? aside : thread.pointer(fields_.member(key));
    };
    add(bound("J9ModronThreadLocalHeap::realHeapAlloc", next),
        bound("J9ModronThreadLocalHeap::realHeapTop", top));
  }

  void add_cell_caches(const StructPtr& thread) {
    const Address caches = thread.pointer(fields_.member("J9VMThread::segregatedAllocationCache"));
    const std::uint64_t stride = fields_.size_of("J9VMGCSegregatedAllocationCacheEntry");
    const std::uint64_t bytes = checked_count(
        vm_.java_vm().integer(fields_.member("J9JavaVM::segregatedAllocationCacheSize")),
        kMostSizeClasses * stride, thread.address(), "the size of an allocation cache");
    for (std::uint64_t at = 0; caches && at < bytes; at += stride) {
      const StructPtr cache = vm_.at(caches + at);
      add(cache.pointer(fields_.member("J9VMGCSegregatedAllocationCacheEntry::current")),
          cache.pointer(fields_.member("J9VMGCSegregatedAllocationCacheEntry::top")));
    }
  }

  void add_copy_caches(const StructPtr& thread) {
    const StructPtr environment = thread.follow(fields_.member("J9VMThread::gcExtensions"));
    if (!environment) return;
    for (const char* key : {"MM_EnvironmentStandard::_survivorCopyScanCache",
                            "MM_EnvironmentStandard::_tenureCopyScanCache",
                            "MM_EnvironmentStandard::_inactiveSurvivorCopyScanCache",
                            "MM_EnvironmentStandard::_inactiveTenureCopyScanCache"}) {
      if (const auto member = fields_.optional_member(key);
          member && environment.pointer(*member)) {
        const StructPtr cache = environment.follow(*member);
        add(cache.pointer(fields_.member("MM_CopyScanCache::cacheAlloc")),
            cache.pointer(fields_.member("MM_CopyScanCache::cacheTop")));
      }
    }
    for (const auto& [base, top] : {std::pair{"MM_EnvironmentStandard::_survivorTLHRemainderBase",
                                              "MM_EnvironmentStandard::_survivorTLHRemainderTop"},
                                    std::pair{"MM_EnvironmentStandard::_tenureTLHRemainderBase",
                                              "MM_EnvironmentStandard::_tenureTLHRemainderTop"}}) {
      if (fields_.has(base))
        add(environment.pointer(fields_.member(base)), environment.pointer(fields_.member(top)));
    }
  }

  const Vm& vm_;
  Capability fields_;
  HeapPlan& plan_;
  bool is_running_ = false;
};

void read_mark_map(const Vm& vm, HeapPlan& plan) {
  const Capability fields = vm.capability("mark_map");
  const StructPtr map = vm.gc_extensions()
                            .follow(fields.member("MM_GCExtensionsBase::_globalCollector"))
                            .follow(fields.member("MM_IncrementalGenerationalGC::_markMapManager"))
                            .follow(fields.member("MM_MarkMapManager::_previousMarkMap"));
  plan.mark_bits = map.pointer(fields.member("MM_HeapMap::_heapMapBits"));
  plan.marked_from = map.pointer(fields.member("MM_HeapMap::_heapBase"));
  if (plan.marked_from > plan.spaces.front().start || plan.marked_from.value() % kWord != 0)
    throw CorruptData(map.address(), "the mark map does not cover the heap");
}

}  // namespace

const Space* HeapPlan::space_at(Address address) const {
  const auto found = std::ranges::upper_bound(spaces, address, {}, &Space::end);
  return found != spaces.end() && found->start <= address ? &*found : nullptr;
}

std::vector<Space> read_spaces(const Vm& vm) {
  return RegionReader(vm).read_all();
}

HeapPlan read_heap_plan(const Vm& vm) {
  HeapPlan plan{read_spaces(vm)};
  if (std::ranges::count(plan.spaces, Packing::marked, &Space::packing) != 0)
    read_mark_map(vm, plan);
  BufferReader buffers(vm, plan);
  for (const ThreadRecord& record : vm.thread_list())
    vm.findings().attempt("a thread's allocation buffers", [&] { buffers.add_those_of(record); });
  std::ranges::sort(plan.buffers, {}, [](const OpenBuffer& each) { return each.range.begin; });
  // A thread that is taking a new buffer may still show its old one, which another has by now.
  Address reached;
  std::erase_if(plan.buffers, [&](const OpenBuffer& each) {
    if (each.range.begin < reached) return true;
    reached = each.range.end;
    return false;
  });
  return plan;
}

}  // namespace vmcore::openj9
