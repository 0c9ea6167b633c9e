#pragma once

#include "native_image/vm.hpp"

namespace vmcore::native_image {

inline constexpr BenignCause kWhileChunksMove{FindingKind::half_built_object,
                                              "while a thread moves chunks between lists"};

/// Where the objects are. The lists are in address order.
struct HeapPlan {
  std::vector<Chunk> chunks;
  std::vector<AddressRange> holes;  ///< the unused ends of TLABs inside shared chunks
  /// Where the object ends that a running thread may have only half written.
  std::vector<Address> allocation_tops;
  /// The chunks of eden in which a thread is allocating outside its TLAB, behind the top.
  std::vector<Address> chunks_being_filled;
  bool lacks_chunks = false;  ///< the core does not have all the lists
};

/// Damage to a list of chunks goes to the VM's findings.
HeapPlan read_heap_plan(const Vm& vm);

}  // namespace vmcore::native_image
