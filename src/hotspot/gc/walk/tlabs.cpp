#include "hotspot/gc/walk/tlabs.hpp"

#include <algorithm>

#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/objects/references.hpp"
#include "hotspot/vm/flags.hpp"
#include "hotspot/vm/thread_list.hpp"

namespace vmcore::hotspot {
namespace {

/// The VM keeps room after a buffer's end for a filler array's header, and for prefetching.
std::uint64_t reserve_bytes(const Vm& vm, const Capability& fields) {
  const HeaderFormat& format = vm.objects().format();
  const std::uint64_t filler_words =
      fields.has("CollectedHeap::_lab_alignment_reserve")
          ? fields.static_integer("CollectedHeap::_lab_alignment_reserve")
          : align_up(format.length_offset() + 4, kWord) / kWord;
  constexpr std::string_view kPrefetch = "ThreadLocalAllocBuffer::_reserve_for_allocation_prefetch";
  const std::uint64_t prefetch_words = fields.has(kPrefetch) ? fields.static_integer(kPrefetch) : 0;
  return align_up(kWord * std::max(filler_words, prefetch_words), format.alignment);
}

}  // namespace

std::vector<Tlab> read_tlabs(const Vm& vm) {
  // Older VMs then leave each thread's record uninitialized.
  if (vm.vm_flags().integer("UseTLAB") == 0) return {};
  const Capability fields = vm.capability("allocation_buffers");
  const std::uint64_t reserve = reserve_bytes(vm, fields);
  const Member tlab = fields.member("Thread::_tlab");
  const Member start = fields.member("ThreadLocalAllocBuffer::_start");
  const Member top = fields.member("ThreadLocalAllocBuffer::_top");
  const Member end = fields.member("ThreadLocalAllocBuffer::_allocation_end");
  const AddressRange heap = vm.references().heap_range();

  std::vector<Tlab> tlabs;
  for (const ThreadRecord& record : vm.thread_list()) {
    // Older VMs initialize the record only on the thread itself.
    if (record.is_new) continue;
    vm.findings().attempt("a thread's allocation buffer", [&] {
      const StructPtr stored = record.thread.embedded(tlab);
      const Tlab buffer{stored.pointer(start), stored.pointer(top), stored.pointer(end) + reserve,
                        record.thread.address()};
      if (!buffer.top || !buffer.start) return;
      if (heap.contains(buffer.start) && buffer.start <= buffer.top && buffer.top <= buffer.end &&
          buffer.end <= heap.end) {
        tlabs.push_back(buffer);
      } else if (!record.in_java && !record.in_vm) {
        throw CorruptData(stored.address(),
                          fmt::format("its start {}, top {} and end {} are impossible",
                                      buffer.start, buffer.top, buffer.end));
      }
    });
  }
  std::ranges::sort(tlabs, {}, &Tlab::top);
  return tlabs;
}

}  // namespace vmcore::hotspot
