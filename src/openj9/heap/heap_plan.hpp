#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// How a region's objects are found.
enum class Packing {
  none,
  linear,  ///< each object or hole follows the last
  marked,  ///< by the mark map, since what lies between them is dead and may be unreadable
  cells,   ///< one in each cell of a fixed size
  single,  ///< one, at its start
};

struct Space : HeapRegion {
  Packing packing = Packing::none;
  std::uint64_t cell_bytes = 0;
};

/// What a thread has set aside to allocate from or to copy objects to. It holds no objects.
struct OpenBuffer {
  AddressRange range;
  bool is_in_use = false;  ///< by a running thread, so that the object before it may be unfinished
};

struct HeapPlan {
  std::vector<Space> spaces;        ///< in address order
  std::vector<OpenBuffer> buffers;  ///< the same
  /// One bit for each word from `marked_from`: whether an object starts there.
  Address mark_bits;
  Address marked_from;

  /// Null if there is none.
  const Space* space_at(Address address) const;
};

/// In address order, and never empty.
std::vector<Space> read_spaces(const Vm& vm);
HeapPlan read_heap_plan(const Vm& vm);

}  // namespace vmcore::openj9
