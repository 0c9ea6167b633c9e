#pragma once

#include "vmcore/model/runtime.hpp"

namespace vmcore::native_image {

class Vm;

/// What the VM's own code was doing to the heap. It is Java code, so the stacks tell.
struct HeapActivity {
  std::optional<GcState> collection;
  bool is_moving_chunks = false;  ///< one may have left its list, and not be in the next
  /// The words that threads hold which have taken room outside their TLAB, and are filling it.
  std::vector<Address> allocators_words;
};

/// Damage is left to the readers of the threads and of the heap.
HeapActivity find_heap_activity(const Vm& vm);

}  // namespace vmcore::native_image
