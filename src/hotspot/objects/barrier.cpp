#include "hotspot/objects/barrier.hpp"

#include "hotspot/vm/flags.hpp"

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

bool is_generational_zgc(const Vm& vm) {
  // The flag exists only in the releases that have both kinds.
  return vm.vm_flags().is_on("UseZGC") &&
         vm.vm_flags()
                 .integer("ZGenerational")
                 .value_or(
                     vm.capability("heap").has("ZGlobalsForVMStructs::_ZPointerLoadGoodMask")) != 0;
}

}  // namespace vmcore::hotspot
