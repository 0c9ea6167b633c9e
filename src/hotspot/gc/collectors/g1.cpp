#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/collectors/g1_marking.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/objects/references.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

class G1RegionReader {
 public:
  G1RegionReader(const Vm& vm, const Capability& fields)
      : open_archive_is_marked_(vm.vm().major >=
                                fields.constant("Quirk::open_archive_is_marked_since")),
        bottom_(fields.member("G1HeapRegion::_bottom")),
        top_(fields.member("G1HeapRegion::_top")),
        type_{fields.member("G1HeapRegion::_type").offset, 4},
        region_bytes_(fields.static_integer("G1HeapRegion::GrainBytes")),
        eden_(fields.constant("G1HeapRegionType::EdenTag")),
        survivor_(fields.constant("G1HeapRegionType::SurvTag")),
        humongous_(fields.constant("G1HeapRegionType::StartsHumongousTag")),
        continued_(fields.constant("G1HeapRegionType::ContinuesHumongousTag")),
        old_(fields.constant("G1HeapRegionType::OldMask")),
        archive_(fields.has("G1HeapRegionType::ArchiveMask")
                     ? fields.constant("G1HeapRegionType::ArchiveMask")
                     : 0) {}

  std::uint64_t region_bytes() const { return region_bytes_; }

  Space read(const StructPtr& region) const {
    const Address start = region.pointer(bottom_);
    Space space{
        {start, region.pointer(top_), start + region_bytes_, RegionKind::old, Generation::old},
        Packing::region};
    const std::int64_t tag = region.integer(type_);
    if (tag == eden_ || tag == survivor_) {
      space.kind = tag == eden_ ? RegionKind::eden : RegionKind::survivor;
      space.generation = Generation::young;
    } else if (tag == humongous_ || tag == continued_) {
      space.kind = tag == humongous_ ? RegionKind::humongous : RegionKind::humongous_continued;
      space.packing = tag == humongous_ ? Packing::humongous : Packing::none;
      // In JDK 8 the first region's top is the end of the whole object.
      space.top = std::min(space.top, space.end);
    } else if ((tag & archive_) != 0) {
      space.kind = RegionKind::archive;
      // The closed archive has the odd tag. Nothing in it ever dies.
      space.keeps_unmarked_objects = (tag & 1) != 0 || !open_archive_is_marked_;
    } else if (tag == 0 && space.top == space.start) {
      space.kind = RegionKind::free;
      space.generation = Generation::free;
      space.packing = Packing::none;
    } else if (tag != 0 && (tag & old_) == 0) {
      throw CorruptData(region.address(),
                        fmt::format("the region at {} has the unknown type {:#x}", start, tag));
    }
    return space;
  }

 private:
  bool open_archive_is_marked_;
  Member bottom_;
  Member top_;
  Member type_;
  std::uint64_t region_bytes_;
  std::int64_t eden_;
  std::int64_t survivor_;
  std::int64_t humongous_;
  std::int64_t continued_;
  std::int64_t old_;
  std::int64_t archive_;
};

}  // namespace

void plan_g1(const Vm& vm, const StructPtr& heap, HeapPlan& plan) {
  const Capability fields = vm.capability("g1");
  const StructPtr table = heap.embedded(fields.member("G1CollectedHeap::_hrm"))
                              .embedded(fields.member("G1HeapRegionManager::_regions"));
  const StructPtr entries = table.follow(fields.member("G1HeapRegionTable::_base"));
  const std::uint64_t count =
      checked_count(table.integer(fields.member("G1HeapRegionTable::_length")), Limits::kRegions,
                    table.address(), "the number of regions");
  const G1RegionReader reader(vm, fields);
  std::vector<StructPtr> regions;
  for (std::uint64_t i = 0; i < count; ++i) {
    const StructPtr region = entries.follow_element(i);
    vm.findings().attempt(
        "a heap region",
        [&] {
          const Address start = vm.references().heap_range().begin + i * reader.region_bytes();
          // Only a region that was never committed has no entry.
          if (!region && vm.objects().decode(start)) {
            throw CorruptData(
                start,
                fmt::format("the region at {} holds objects but is not in G1's table", start));
          }
          if (!region) return;
          const Space space = reader.read(region);
          // A pause frees or moves a humongous object one region at a time.
          if (space.kind == RegionKind::humongous_continued && !vm.is_in_gc_pause() &&
              (plan.spaces.empty() || !plan.spaces.back().is_humongous())) {
            throw CorruptData(start, fmt::format("the region at {} is marked as the continuation "
                                                 "of a humongous object, but none precedes it",
                                                 start));
          }
          plan.spaces.push_back(space);
          regions.push_back(region);
        },
        FindingKind::bad_region);
  }
  plan_g1_marking(vm, fields, heap, regions, plan);
}

}  // namespace vmcore::hotspot
