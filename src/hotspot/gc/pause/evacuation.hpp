#pragma once

#include "hotspot/gc/pause/paused_heap.hpp"

namespace vmcore::hotspot {

/// For a young or mixed pause. An object that was copied has the copy's address in its mark word.
/// A copy that is not finished is made anew from its original.
void read_evacuation(const Vm& stored, PausedHeap& heap);

/// Whether some object is forwarded to itself, for lack of room to copy it to.
bool has_evacuation_failed(const Vm& stored);

/// The object among those to be evacuated that is forwarded to `copy`; null if there is none.
Address find_original(const Vm& vm, Address copy);

}  // namespace vmcore::hotspot
