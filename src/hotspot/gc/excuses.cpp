#include "hotspot/gc/excuses.hpp"

#include <algorithm>
#include <unordered_set>

#include "hotspot/gc/object_decoder.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "vmcore/model/crash.hpp"

namespace vmcore::hotspot {
namespace {

/// The stack pointer of a thread that is reporting its own crash, and so is not allocating.
Address crashed_stack_pointer(const Vm& vm) {
  Address sp;
  Findings reported_elsewhere;
  reported_elsewhere.attempt("the crash", [&] {
    const std::optional<Crash> crash = vm.crash(reported_elsewhere);
    if (crash && crash->kind != CrashKind::killed && crash->os_thread != nullptr) {
      sp = crash->os_thread->registers.sp;
    }
  });
  return sp;
}

}  // namespace

Excuses::Excuses(const Vm& vm, const HeapPlan& plan) : vm_(vm), plan_(plan) {
  const Capability fields = vm.capability("allocation_buffers");
  const Member last_java_sp{fields.member("JavaThread::_anchor").offset +
                            fields.member("JavaFrameAnchor::_last_Java_sp").offset};
  const Address crashed = crashed_stack_pointer(vm);
  std::unordered_set<Address> running;
  for (const ThreadRecord& record : vm.thread_list()) {
    if ((!record.in_java && !record.in_vm) || record.stack.contains(crashed)) continue;
    running.insert(record.thread.address());
    // A compiler thread is often in the VM, but Java code did not send it there to allocate.
    may_be_allocating_ |= record.in_vm && vm.memory().try_read<Address>(
                                              record.thread.address_of(last_java_sp)) != Address();
  }
  for (const AllocationBuffer& buffer : plan.buffers) {
    if (running.contains(buffer.thread)) busy_buffers_.push_back({buffer.start, buffer.end});
  }
}

/// The VM clears a large object from its second word on, and writes the header last.
bool Excuses::is_being_cleared(const Space& space, Address address) const {
  const auto body =
      vm_.memory().try_read<std::array<std::uint64_t, 16>>(address + HeaderFormat::kLongest);
  return space.packing == Packing::humongous ||
         (body && std::ranges::all_of(*body, [](std::uint64_t word) { return word == 0; }));
}

std::optional<Excuse> Excuses::at(const Space& space, Address address) const {
  if (vm_.pause() != Pause::none) return Excuse{"gc_in_progress", "during a collection"};
  if (plan_.may_hold_stale_garbage && space.generation == "old") {
    return Excuse{"gc_in_progress", "to garbage that a concurrent collection has yet to clear"};
  }
  // An allocation moves the top first, and fills in what was there before afterwards.
  const auto busy = std::ranges::upper_bound(busy_buffers_, address, {}, &AddressRange::end);
  const auto buffer = std::ranges::upper_bound(plan_.buffers, address, {}, &AllocationBuffer::top);
  const bool in_buffer = buffer != plan_.buffers.end() && buffer->start <= address;
  const bool takes_new_objects = space.kind == "eden" || plan_.spaces.size() == 1;
  if ((busy != busy_buffers_.end() && busy->contains(address)) ||
      (may_be_allocating_ && !in_buffer &&
       (takes_new_objects || is_being_cleared(space, address)))) {
    return Excuse{"half_built_object", "while a thread is allocating"};
  }
  return std::nullopt;
}

}  // namespace vmcore::hotspot
