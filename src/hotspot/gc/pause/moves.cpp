#include "hotspot/gc/pause/moves.hpp"

#include "hotspot/objects/references.hpp"
#include "hotspot/vm/flags.hpp"

namespace vmcore::hotspot {

std::vector<HeapRegion> whole_spaces(const HeapPlan& plan) {
  std::vector<HeapRegion> spaces(plan.spaces.begin(), plan.spaces.end());
  for (HeapRegion& space : spaces) space.top = space.end;
  return spaces;
}

Moves::Moves(const Vm& vm, const HeapPlan& plan) : starts(vm.memory(), whole_spaces(plan)) {}

FullGcForwarding::FullGcForwarding(const Vm& vm) : heap_(vm.references().heap_range()) {
  // The releases that can have compact headers store an offset, which leaves room for the class.
  if (!vm.vm_flags().integer("UseCompactObjectHeaders")) return;
  const HeaderFormat& format = vm.objects().format();
  offset_mask_ = format.class_pointer == ClassPointer::in_mark
                     ? (std::uint64_t{1} << format.mark_class_shift) - 1
                     : ~std::uint64_t{0};
}

}  // namespace vmcore::hotspot
