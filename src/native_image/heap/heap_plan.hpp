#pragma once

#include "native_image/vm.hpp"

namespace vmcore::native_image {

/// Where the objects are. All three lists are in address order.
struct HeapPlan {
  std::vector<Chunk> chunks;
  std::vector<AddressRange> holes;  ///< the unused ends of TLABs inside shared chunks
  /// Where the object ends that a running thread may have only half written.
  std::vector<Address> allocation_tops;
  bool lacks_chunks = false;  ///< the core does not have all the lists
};

/// Damage to a list of chunks goes to the VM's findings.
HeapPlan read_heap_plan(const Vm& vm);

}  // namespace vmcore::native_image
