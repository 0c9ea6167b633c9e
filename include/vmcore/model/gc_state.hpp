#pragma once

#include <string>
#include <string_view>

namespace vmcore {

enum class GcKind {
  unknown,
  young,
  mixed,       ///< G1 also evacuates some old regions
  full,        ///< the whole heap is compacted while the program stands still
  concurrent,  ///< a cycle that runs beside the program, or one of its short pauses
};

/// Those from `mark` to `cleanup` are a full collection's, in its order.
enum class GcPhase {
  unknown,
  evacuate,
  evacuation_failure,  ///< some objects stay where they are, for lack of room
  update_references,
  mark,
  compute_addresses,
  adjust_pointers,
  compact,
  cleanup,
};

/// The collection that a core was taken in.
struct GcState {
  GcKind kind = GcKind::unknown;
  GcPhase phase = GcPhase::unknown;
};

/// As JSON has them. Empty if unknown.
std::string_view name_of(GcKind kind);
std::string_view name_of(GcPhase phase);

/// "a full collection, adjusting pointers".
std::string describe(GcState state);

}  // namespace vmcore
