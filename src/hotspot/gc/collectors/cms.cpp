#include <algorithm>

#include "hotspot/gc/collectors.hpp"
#include "hotspot/objects/object_decoder.hpp"

namespace vmcore::hotspot {
namespace {

/// The mark bitmap is clear between cycles. During one, dead objects may refer to freed memory.
bool is_in_cycle(const Vm& vm, const Capability& fields, const StructPtr& space) {
  const StructPtr storage = space.follow(fields.member("CompactibleFreeListSpace::_collector"))
                                .embedded(fields.member("CMSCollector::_markBitMap"))
                                .embedded(fields.member("CMSBitMap::_virtual_space"));
  const AddressRange bitmap{storage.pointer(fields.member("VirtualSpace::_low")),
                            storage.pointer(fields.member("VirtualSpace::_high"))};
  // A bitmap that was never written to is not dumped.
  const Bytes bytes = vm.memory().view(bitmap.begin);
  return std::ranges::any_of(bytes.first(std::min(bytes.size(), bitmap.size())),
                             [](std::uint8_t byte) { return byte != 0; });
}

}  // namespace

void plan_cms(const Vm& vm, const StructPtr& heap, HeapPlan& plan) {
  const Capability fields = vm.capability("cms");
  const StructPtr old = plan_young_generation(vm, heap, plan)
                            .follow(fields.member("ConcurrentMarkSweepGeneration::_cmsSpace"));
  const Address end = old.pointer(fields.member("Space::_end"));
  plan.spaces.push_back(
      {{old.pointer(fields.member("Space::_bottom")), end, end, RegionKind::old, Generation::old},
       Packing::free_list});
  plan.smallest_block = align_up(fields.size_of("FreeChunk"), vm.objects().format().alignment);
  vm.findings().attempt("CMS's mark bitmap",
                        [&] { plan.may_hold_stale_garbage = is_in_cycle(vm, fields, old); });
}

}  // namespace vmcore::hotspot
