#include "vmcore/analysis/heap_layout.hpp"

namespace vmcore {

HeapLayout heap_layout(const Runtime& runtime) {
  HeapLayout layout{
      runtime.vm().collector,
      runtime.heap().regions_with_free_bytes(),
      {{name_of(Generation::young)}, {name_of(Generation::old)}, {name_of(Generation::free)}},
      {"total"}};
  layout.gc_in_progress = runtime.gc().is_in_gc_pause();
  layout.gc = runtime.gc().gc_state();
  const auto count = [](GenerationUse& use, const HeapRegion& region) {
    ++use.regions;
    use.used_bytes += region.used().size() - region.free_bytes;
    use.capacity_bytes += region.end - region.start;
  };
  for (const HeapRegion& region : layout.regions) {
    count(layout.total, region);
    for (GenerationUse& generation : layout.generations) {
      if (generation.name == name_of(region.generation)) count(generation, region);
    }
  }
  std::erase_if(layout.generations, [](const GenerationUse& use) { return use.regions == 0; });
  return layout;
}

}  // namespace vmcore
