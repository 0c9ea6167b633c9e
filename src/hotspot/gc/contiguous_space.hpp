#pragma once

#include "hotspot/gc/heap_plan.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Reads a ContiguousSpace.
inline Space read_contiguous_space(const Vm& vm, const StructPtr& space, std::string_view kind) {
  const Capability fields = vm.capability("contiguous_space");
  return {{space.pointer(fields.member("ContiguousSpace::_bottom")),
           space.pointer(fields.member("ContiguousSpace::_top")),
           space.pointer(fields.member("ContiguousSpace::_end")), kind,
           kind == "old" ? "old" : "young"}};
}

}  // namespace vmcore::hotspot
