#pragma once

#include <optional>
#include <vector>

#include "vmcore/model/heap.hpp"

namespace vmcore::hotspot {

/// How the objects of a space are laid out.
enum class Packing {
  contiguous,  ///< side by side, in a space so large that several threads should share it
  region,      ///< side by side
  humongous,   ///< one object, which may run on through the following spaces
  free_list,   ///< with free chunks between them
  none,
};

struct Space : HeapRegion {
  Packing packing = Packing::contiguous;
  /// The top at mark start. Below it, dead objects may point to unloaded classes: only marked
  /// addresses are objects.
  Address tams;
  bool keeps_unmarked_objects = false;
};

/// One bit for each possible start of an object.
struct MarkBitmap {
  Address heap_start;
  Address data;
  unsigned log_bytes_per_bit = 3;
};

/// A thread-local allocation buffer: objects from `start` to `top`, and garbage from there to
/// `end`.
struct Tlab {
  Address start;
  Address top;
  Address end;
  Address thread;
};

/// All that a walk or a trace needs to know about a collector's heap.
struct HeapPlan {
  std::vector<Space> spaces;
  std::vector<Tlab> tlabs;  ///< in address order
  std::optional<MarkBitmap> bitmap;
  std::uint64_t smallest_block = 0;  ///< in a free-list space
  /// Whether old spaces may hold dead objects whose classes or referents are already freed, with
  /// nothing to tell them by.
  bool may_hold_stale_garbage = false;
  bool objects_are_in_flux = false;  ///< a concurrent collector is overwriting some with others
  bool eden_has_gaps = false;  ///< it has a part for each NUMA node, whose tops are not exported
};

}  // namespace vmcore::hotspot
