#pragma once

#include <vector>

#include "vmcore/model/runtime.hpp"

namespace vmcore {

struct GenerationUse {
  std::string_view name;
  std::uint64_t regions = 0;
  std::uint64_t used_bytes =
      0;  ///< as the collector counts it: with open allocation buffers and padding
  std::uint64_t capacity_bytes = 0;
};

struct HeapLayout {
  std::string collector;
  std::vector<HeapRegion> regions;
  std::vector<GenerationUse> generations;
  GenerationUse total;
  bool gc_in_progress = false;  ///< whether the collector had stopped the program
  std::optional<GcState> gc;
};

/// Reads the collector's own records.
HeapLayout heap_layout(const Runtime& runtime);

}  // namespace vmcore
