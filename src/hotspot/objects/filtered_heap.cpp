#include "hotspot/objects/filtered_heap.hpp"

#include <algorithm>

#include "hotspot/vm/flags.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::hotspot {
namespace {

bool is_allocated_in_folder(const Flags& flags) {
  const auto flag = std::ranges::find(flags.all(), "AllocateHeapAt", &Setting::name);
  const auto* folder = flag != flags.all().end() ? std::get_if<std::string>(&flag->value) : nullptr;
  return folder != nullptr && !folder->empty();
}

/// The kernel has a bit for each kind of mapping. A deleted file counts as anonymous shared memory.
std::string_view filter_that_dumps(const Module& backing, const Flags& flags) {
  if (backing.path == "/anon_hugepage") return "0x33";
  if (flags.is_on("UseLargePages")) return "0x73";
  return is_allocated_in_folder(flags) ? "0x33 (or 0x173 if its folder is on hugetlbfs or DAX)"
                                       : "0x33";
}

}  // namespace

void explain_filtered_heap(const Vm& vm, AddressRange heap) {
  // An ordinary heap is in no file, and lacks only what was never written to. The kernel lists
  // large pages and shared memory as deleted files.
  const Module* backing = nullptr;
  std::vector<AddressRange> lost;
  std::uint64_t bytes = 0;
  for (const Module& module : vm.process().modules) {
    if (!module.deleted || module.name().ends_with(".jsa") || module.name().ends_with(".aot"))
      continue;
    for (const FileMapping& mapping : module.mappings) {
      if (!heap.contains(mapping.range.begin)) continue;
      for (const Segment& gap : vm.memory().gaps(mapping.range)) {
        if (gap.presence != Presence::not_dumped) continue;
        backing = &module;
        lost.push_back(gap.range);
        bytes += gap.range.size();
      }
    }
  }
  if (backing == nullptr) return;
  vm.findings().add_cause(
      {FindingKind::heap_not_dumped, Severity::inconclusive, Address(),
       fmt::format("the process's coredump_filter left {} of the Java heap out of the core; write "
                   "{} to /proc/PID/coredump_filter, and dump it again",
                   human_bytes(bytes), filter_that_dumps(*backing, vm.vm_flags()))},
      lost);
}

}  // namespace vmcore::hotspot
