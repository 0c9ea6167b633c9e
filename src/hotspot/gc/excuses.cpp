#include "hotspot/gc/excuses.hpp"

#include <algorithm>
#include <unordered_set>

#include "hotspot/gc/object_decoder.hpp"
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

std::vector<ThreadRecord> busy_threads(const Vm& vm) {
  const Capability fields = vm.capability("allocation_buffers");
  const Member last_java_sp{fields.member("JavaThread::_anchor").offset +
                            fields.member("JavaFrameAnchor::_last_Java_sp").offset};
  const Address crashed = crashed_stack_pointer(vm);
  std::vector<ThreadRecord> busy;
  for (const ThreadRecord& record : vm.thread_list()) {
    // A compiler thread is often in the VM, but no Java code sent it there.
    const bool serves_java =
        record.in_vm &&
        vm.memory().try_read<Address>(record.thread.address_of(last_java_sp)) != Address();
    if ((record.in_java || serves_java) && !record.stack.contains(crashed)) busy.push_back(record);
  }
  return busy;
}

Excuses::Excuses(const Vm& vm, const HeapPlan& plan) : vm_(vm), plan_(plan) {
  std::unordered_set<Address> busy;
  std::unordered_set<Address> in_vm;
  for (const ThreadRecord& record : busy_threads(vm)) {
    busy.insert(record.thread.address());
    if (record.in_vm) in_vm.insert(record.thread.address());
  }
  any_busy_ = !busy.empty();
  any_in_vm_ = !in_vm.empty();
  for (const AllocationBuffer& buffer : plan.buffers) {
    if (busy.contains(buffer.thread)) busy_buffers_.push_back(buffer);
    in_vm.erase(buffer.thread);
  }
  any_between_buffers_ = !in_vm.empty();
}

/// The VM clears a new object's body first, and writes its header last.
bool Excuses::is_being_cleared(const Space& space, Address address) const {
  const auto body =
      vm_.memory().try_read<std::array<std::uint64_t, 16>>(address + HeaderFormat::kLongest);
  return space.packing == Packing::humongous ||
         (body && std::ranges::all_of(*body, [](std::uint64_t word) { return word == 0; }));
}

/// An allocation moves a top first, so for a moment the objects of an earlier age show through.
bool Excuses::is_half_built(const Space& space, AddressRange extent) const {
  constexpr std::uint64_t kNearTopBytes = 64U << 10;
  const auto holding = [&](const std::vector<AllocationBuffer>& buffers) {
    const auto found = std::ranges::upper_bound(buffers, extent.begin, {}, &AllocationBuffer::top);
    return found != buffers.end() && found->start <= extent.begin ? &*found : nullptr;
  };
  if (const AllocationBuffer* buffer = holding(busy_buffers_)) {
    return buffer->top <= extent.end + kNearTopBytes || is_being_cleared(space, extent.begin);
  }
  if (!any_busy_ || holding(plan_.buffers) != nullptr) return false;
  return extent.end == space.top || (any_between_buffers_ && space.kind == "eden") ||
         (any_in_vm_ && is_being_cleared(space, extent.begin));
}

std::optional<Excuse> Excuses::at(const Space& space, AddressRange extent) const {
  if (vm_.pause() != Pause::none) return kDuringCollection;
  if (plan_.may_hold_stale_garbage && space.generation == "old") {
    return Excuse{"gc_in_progress", "to garbage that a concurrent collection has yet to clear"};
  }
  if (plan_.eden_has_gaps && space.kind == "eden")
    return Excuse{"unparsable_gap", "between the parts of a NUMA eden"};
  if (extent.empty() || !is_half_built(space, extent)) return std::nullopt;
  return Excuse{"half_built_object", "while a thread is allocating"};
}

}  // namespace vmcore::hotspot
