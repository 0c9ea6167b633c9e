#include "hotspot/objects/references.hpp"

#include "hotspot/objects/filtered_heap.hpp"
#include "hotspot/vm/flags.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {

References::References(const Vm& vm, OpenBarrier open_barrier, const Barrier* of_pause)
    : memory_(vm.memory()), is_narrow_(vm.vm_flags().is_on("UseCompressedOops")) {
  constexpr std::uint64_t kLargestShift = 8;
  const Capability fields = vm.capability("heap");
  if (is_narrow_) {
    base_ = fields.static_pointer("CompressedOops::_base").address().value();
    shift_ = checked_count(fields.static_integer("CompressedOops::_shift"), kLargestShift,
                           fields.static_address("CompressedOops::_shift"), "the reference shift");
  }
  const StructPtr heap = fields.static_pointer("Universe::_collectedHeap");
  if (!heap) {
    throw InputError(FindingKind::vm_not_started,
                     "the VM had not set up its heap when this core was taken; "
                     "`structs` and `field` still work");
  }
  const StructPtr reserved = heap.embedded(fields.member("CollectedHeap::_reserved"));
  heap_.begin = reserved.pointer(fields.member("MemRegion::_start"));
  heap_.end = heap_.begin + kWord * reserved.integer(fields.member("MemRegion::_word_size"));

  if (open_barrier != nullptr) own_barrier_ = open_barrier(vm, heap_);
  if (own_barrier_) heap_ = own_barrier_->heap_view().value_or(heap_);
  barrier_ = of_pause != nullptr ? of_pause : own_barrier_.get();
  explain_filtered_heap(vm, heap_);
}

Address References::in_heap_slot(Address slot) const {
  return is_narrow_ ? from_narrow(memory_.read<std::uint32_t>(slot), slot)
                    : from_wide(memory_.read<std::uint64_t>(slot), slot);
}

}  // namespace vmcore::hotspot
