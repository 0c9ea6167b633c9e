#include "hotspot/gc/references.hpp"

#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/filtered_heap.hpp"
#include "hotspot/vm/flags.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

class MarkForwardingBarrier final : public Barrier {
 public:
  MarkForwardingBarrier(const AddressSpace& memory, AddressRange heap)
      : memory_(memory), heap_(heap) {}

  Address resolve(std::uint64_t pointer) const override {
    const Address copy = forwardee(memory_.try_read<std::uint64_t>(Address(pointer)).value_or(0));
    return heap_.contains(copy) ? copy : Address(pointer);
  }

 private:
  const AddressSpace& memory_;
  AddressRange heap_;
};

}  // namespace

std::unique_ptr<Barrier> make_mark_forwarding_barrier(const Vm& vm, AddressRange heap) {
  return std::make_unique<MarkForwardingBarrier>(vm.memory(), heap);
}

References::References(const Vm& vm)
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
    throw InputError("vm_not_started",
                     "the VM had not set up its heap when this core was taken; "
                     "`structs` and `field` still work");
  }
  const StructPtr reserved = heap.embedded(fields.member("CollectedHeap::_reserved"));
  heap_.begin = reserved.pointer(fields.member("MemRegion::_start"));
  heap_.end = heap_.begin + kWord * reserved.integer(fields.member("MemRegion::_word_size"));

  const Moving moving = find_collector(vm).moving;
  if (moving == Moving::by_colored_pointers) {
    barrier_ = make_z_barrier(vm);
    heap_ = barrier_->heap_view().value_or(heap_);
  } else if ((moving == Moving::by_marks && shenandoah_may_have_copies(vm, heap)) ||
             vm.pause() == Pause::young) {
    barrier_ = make_mark_forwarding_barrier(vm, heap_);
  }
  explain_filtered_heap(vm, heap_);
}

Address References::in_heap_slot(Address slot) const {
  return is_narrow_ ? from_narrow(memory_.read<std::uint32_t>(slot)) : in_root_slot(slot);
}

}  // namespace vmcore::hotspot
