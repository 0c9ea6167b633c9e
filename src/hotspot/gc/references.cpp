#include "hotspot/gc/references.hpp"

#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/filtered_heap.hpp"
#include "hotspot/gc/pause/pause.hpp"
#include "hotspot/gc/pause/paused_heap.hpp"
#include "hotspot/vm/flags.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

class MarkForwardingBarrier final : public Barrier {
 public:
  MarkForwardingBarrier(const AddressSpace& memory, AddressRange heap, AddressRange sources,
                        std::set<Address> lost)
      : memory_(memory), heap_(heap), sources_(sources), lost_(std::move(lost)) {}

  Address resolve(std::uint64_t pointer) const override {
    const Address object(pointer);
    if (!lost_.empty() && lost_.contains(object)) return {};
    if (!sources_.contains(object)) return object;
    const Bytes mark = memory_.view(object);
    const Address copy =
        mark.size() >= kWord ? forwardee(load<std::uint64_t>(mark.data())) : Address();
    return heap_.contains(copy) ? copy : object;
  }

 private:
  const AddressSpace& memory_;
  AddressRange heap_;
  AddressRange sources_;
  std::set<Address> lost_;
};

}  // namespace

std::unique_ptr<Barrier> make_mark_forwarding_barrier(const Vm& vm, AddressRange heap,
                                                      AddressRange sources,
                                                      std::set<Address> lost) {
  return std::make_unique<MarkForwardingBarrier>(vm.memory(), heap, sources, std::move(lost));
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
    own_barrier_ = make_z_barrier(vm);
    heap_ = own_barrier_->heap_view().value_or(heap_);
  } else if (moving == Moving::by_marks && !is_compacting(vm.pause()) &&
             shenandoah_may_have_copies(vm, heap)) {
    own_barrier_ = make_mark_forwarding_barrier(vm, heap_, heap_);
  }
  const PausedHeap* paused = vm.paused_heap();
  barrier_ = paused != nullptr && paused->barrier ? paused->barrier.get() : own_barrier_.get();
  explain_filtered_heap(vm, heap_);
}

Address References::in_heap_slot(Address slot) const {
  return is_narrow_ ? from_narrow(memory_.read<std::uint32_t>(slot), slot)
                    : from_wide(memory_.read<std::uint64_t>(slot), slot);
}

}  // namespace vmcore::hotspot
