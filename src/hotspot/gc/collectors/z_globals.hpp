#pragma once

#include "hotspot/objects/barrier.hpp"
#include "hotspot/vm.hpp"
#include "hotspot/vm/flags.hpp"

namespace vmcore::hotspot {

/// ZGC's maps have an entry for each granule of the heap.
inline constexpr unsigned kZGranuleShift = 21;

/// The fields of the kind of ZGC that this VM runs.
inline Capability z_fields(const Vm& vm) {
  return vm.capability(is_generational_zgc(vm) ? "zgc_generational" : "zgc_one_generation");
}

inline StructPtr z_heap(const Vm& vm, const Capability& fields) {
  return vm.capability("heap")
      .static_pointer("Universe::_collectedHeap")
      .embedded(fields.member("ZCollectedHeap::_heap"));
}

/// An array with a pointer for each granule.
struct ZGranuleMap {
  Address entries;
  std::uint64_t count = 0;

  /// From the VM's record of it: a count, then a pointer.
  static ZGranuleMap at(const StructPtr& record) {
    return {record.pointer({kWord}), static_cast<std::uint64_t>(record.integer({}))};
  }
  /// A page's entry has a flag in its lowest bit.
  static Address pointer_in(std::uint64_t entry) { return Address(entry & ~1ULL); }
};

}  // namespace vmcore::hotspot
