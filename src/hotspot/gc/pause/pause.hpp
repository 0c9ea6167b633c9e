#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Nothing unless the collector has stopped the program. It reads no object. A full collection's
/// phase is unknown only if none of the collector's timers could be found.
std::optional<GcState> read_pause(const Vm& vm);

/// The same with what takes longer to find: a concurrent cycle, or a failed evacuation.
std::optional<GcState> read_gc_state(const Vm& stored);

/// Whether a full collection has marked the heap, so that marks hold addresses yet to be reached.
inline bool is_compacting(const std::optional<GcState>& pause) {
  return pause && pause->kind == GcKind::full && pause->phase > GcPhase::mark;
}

}  // namespace vmcore::hotspot
