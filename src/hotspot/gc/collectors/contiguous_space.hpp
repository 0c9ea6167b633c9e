#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Reads a ContiguousSpace.
inline Space read_contiguous_space(const Vm& vm, const StructPtr& space, RegionKind kind) {
  const Capability fields = vm.capability("contiguous_space");
  return {{space.pointer(fields.member("ContiguousSpace::_bottom")),
           space.pointer(fields.member("ContiguousSpace::_top")),
           space.pointer(fields.member("ContiguousSpace::_end")), kind,
           kind == RegionKind::old ? Generation::old : Generation::young}};
}

}  // namespace vmcore::hotspot
