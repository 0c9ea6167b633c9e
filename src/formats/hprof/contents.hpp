#pragma once

#include "model/object_starts.hpp"
#include "vmcore/formats/hprof.hpp"

namespace vmcore::hprof {

/// An array of this size is written in slices, so that no buffer need hold it.
inline constexpr std::uint64_t kLargeArrayBytes = 1U << 18;

/// What goes into the file, as one walk of the heap finds it. With that known, a reference can be
/// checked as it is written.
struct Contents {
  ObjectStarts written;
  /// Garbage, if that is not wanted, and what belongs to classes that were never loaded.
  ObjectStarts left_out;
  std::vector<bool> has_instances;       ///< by ClassId
  std::vector<HeapObject> large_arrays;  ///< in address order
  std::uint64_t objects = 0;
  bool has_gaps = false;  ///< whether the walk skipped anything

  /// Whether a reference that cannot be written leads nowhere, rather than to something left out.
  bool is_dangling(Address target) const { return target && !left_out.contains(target); }
};

/// With `live`, only what that graph reaches is written.
Contents find_contents(const Runtime& runtime, const HeapGraph* live, const HprofOptions& options,
                       Findings& findings);

/// The class that a java.lang.Class object stands for; null for a primitive type, or if unreadable.
const JavaClass* mirrored_class(const Runtime& runtime, Address mirror, Findings& findings);

}  // namespace vmcore::hprof
