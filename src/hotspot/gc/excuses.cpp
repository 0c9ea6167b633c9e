#include "hotspot/gc/excuses.hpp"

#include <algorithm>

#include "vmcore/model/crash.hpp"
#include "vmcore/model/thread.hpp"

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

/// The thread's registers, then the words of the VM's frames on its stack.
std::vector<Address> words_in_hand(const Vm& vm, const ThreadRecord& record) {
  constexpr std::uint64_t kMostStackBytes = 64U << 10;
  const Registers& registers = record.os_thread->registers;
  std::vector<Address> words(registers.general.begin(), registers.general.end());
  const Address end = std::min(record.last_java_sp, registers.sp + kMostStackBytes);
  for (Address slot = registers.sp; slot < end; slot += kWord) {
    words.push_back(vm.memory().try_read<Address>(slot).value_or(Address()));
  }
  return words;
}

}  // namespace

std::vector<ThreadRecord> busy_threads(const Vm& vm) {
  const Address crashed = crashed_stack_pointer(vm);
  std::vector<ThreadRecord> busy;
  for (const ThreadRecord& record : vm.thread_list()) {
    // A compiler thread is often in the VM, but no Java code sent it there.
    const bool is_running = record.in_java || (record.in_vm && record.last_java_sp);
    if (is_running && !record.stack.contains(crashed)) busy.push_back(record);
  }
  return busy;
}

Excuses::Excuses(const Vm& vm, const HeapPlan& plan) : vm_(vm), plan_(plan) {
  for (const ThreadRecord& record : busy_threads(vm)) {
    busy_.insert(record.thread.address());
    any_in_vm_ |= record.in_vm;
    if (record.os_thread == nullptr) {
      lacks_registers_ = true;
      continue;
    }
    // A thread that is building an object has its address at hand.
    for (const Address word : words_in_hand(vm, record)) {
      const AllocationBuffer* buffer = buffer_holding(word);
      // Java code builds objects only in its own buffer.
      if (buffer != nullptr ? buffer->thread == record.thread.address()
                            : record.in_vm && vm.is_in_heap(word)) {
        (buffer != nullptr ? held_in_buffers_ : held_elsewhere_).insert(word);
      }
    }
  }
  // Only a thread that Java calls runnable can be waiting for memory. The stacks of the many
  // others are left alone, since their stale words would excuse real damage.
  std::set<Address> runnable;
  Findings reported_elsewhere;
  reported_elsewhere.attempt("the threads", [&] {
    for (const JavaThread& thread : vm.threads().platform_threads({}, 1, reported_elsewhere)) {
      if (thread.state == "RUNNABLE") runnable.insert(thread.address);
    }
  });
  for (const ThreadRecord& record : vm.thread_list()) {
    if (record.is_blocked && record.os_thread != nullptr &&
        runnable.contains(record.thread.address())) {
      find_granted_blocks(words_in_hand(vm, record));
    }
  }
}

/// A collection ends by allocating for the thread that asked for it, which has yet to wake. The
/// request is on that thread's stack: a size in words, then the address.
void Excuses::find_granted_blocks(const std::vector<Address>& words) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto space = std::ranges::upper_bound(plan_.spaces, words[i], {}, &Space::end);
    const std::uint64_t size = words[i - 1].value();
    if (space == plan_.spaces.end() || !space->used().contains(words[i]) || size < 2 ||
        size > Limits::kHeapBytes)
      continue;
    const AddressRange block{words[i], words[i] + size * kWord};
    const bool fits = space->packing == Packing::humongous ? block.begin == space->start
                                                           : block.end <= space->top;
    if (fits && granted_.size() < Limits::kFindings) granted_.push_back(block);
  }
}

const AllocationBuffer* Excuses::buffer_holding(Address address) const {
  const auto found = std::ranges::upper_bound(plan_.buffers, address, {}, &AllocationBuffer::top);
  return found != plan_.buffers.end() && found->start <= address ? &*found : nullptr;
}

/// An allocation moves a top first, so for a while the objects of an earlier age show through,
/// from the new object's address on.
bool Excuses::is_half_built(const Space& space, AddressRange extent) const {
  const auto held_from = [&](const std::set<Address>& held, Address start) {
    const auto first = held.lower_bound(start);
    return lacks_registers_ || (first != held.end() && *first < extent.end);
  };
  if (const AllocationBuffer* buffer = buffer_holding(extent.begin)) {
    return busy_.contains(buffer->thread) &&
           (extent.end >= buffer->top || held_from(held_in_buffers_, buffer->start));
  }
  const auto overlaps = [&](AddressRange block) {
    return block.begin < extent.end && extent.begin < block.end;
  };
  return std::ranges::any_of(granted_, overlaps) || (!busy_.empty() && extent.end == space.top) ||
         (any_in_vm_ &&
          (space.packing == Packing::humongous || held_from(held_elsewhere_, space.start)));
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
