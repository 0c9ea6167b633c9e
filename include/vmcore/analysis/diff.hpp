#pragma once

#include <string>
#include <vector>

#include "vmcore/analysis/histogram.hpp"
#include "vmcore/analysis/native/native_memory.hpp"

namespace vmcore {

struct Change {
  Tally before;
  Tally after;

  std::int64_t instances() const {
    return static_cast<std::int64_t>(after.instances - before.instances);
  }
  std::int64_t bytes() const { return static_cast<std::int64_t>(after.bytes - before.bytes); }
};

struct ClassChange : Change {
  std::string name;
};

struct HeapDiff {
  std::vector<ClassChange> classes;  ///< those that changed, the greatest growth in bytes first
  Change total;
  // Of native memory, by their names and in the same order. Areas have no instances.
  std::vector<ClassChange> areas;
  std::vector<ClassChange> owners;
};

/// Classes are matched by name, whatever their loaders, and without the address in a hidden one's.
HeapDiff diff(const Histogram& before, const Histogram& after);

void add_native_changes(const NativeMemory& before, const NativeMemory& after, HeapDiff& result);

}  // namespace vmcore
