#include "hotspot/classes/metadata.hpp"
#include "hotspot/code/code_cache.hpp"
#include "hotspot/objects/references.hpp"
#include "hotspot/vitals/vitals.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "vmcore/elf/loaded_image.hpp"

namespace vmcore::hotspot {

VmMemoryMap VmVitals::memory_map(Findings& findings) const {
  VmMemoryMap map;
  findings.attempt("the heap's bounds", [&] {
    map.java_heap.push_back(vm_.references().heap_range());
    map.collector =
        vm_.capability("memory_map").static_pointer("Universe::_collectedHeap").address();
  });
  findings.attempt("the code cache", [&] {
    const Capability fields = vm_.capability("memory_map");
    for (const StructPtr& heap : code_heaps(vm_)) {
      for (const char* key : {"CodeHeap::_memory", "CodeHeap::_segmap"}) {
        const StructPtr space = heap.embedded(fields.member(key));
        map.code_cache.push_back({space.pointer(fields.member("VirtualSpace::_low_boundary")),
                                  space.pointer(fields.member("VirtualSpace::_high_boundary"))});
      }
    }
  });
  findings.attempt("the threads", [&] {
    for (const ThreadRecord& record : vm_.thread_list()) map.stacks.push_back(record.stack);
  });
  findings.attempt("the classes", [&] {
    for (const JavaClass& each : vm_.classes()) {
      map.metadata.push_back(each.address);
      if (!each.is_array) map.metadata.push_back(vm_.metadata().constant_pool_of(each).address());
    }
  });
  const auto image = elf::LoadedImage::of(vm_.memory(), vm_.libjvm());
  if (image && !image->loaded_segments().empty())
    map.variables = image->loaded_segments().back().range;
  return map;
}

}  // namespace vmcore::hotspot
