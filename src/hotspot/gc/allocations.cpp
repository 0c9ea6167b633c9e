#include "hotspot/gc/allocations.hpp"

#include <algorithm>
#include <csignal>

#include "hotspot/code/code_cache.hpp"
#include "hotspot/frames/frame_layout.hpp"
#include "hotspot/vm/flags.hpp"
#include "vmcore/memory/memory_window.hpp"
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
    const bool is_at_breakpoint = crash && crash->signal && crash->signal->number == SIGTRAP;
    if (crash && crash->kind != CrashKind::killed && crash->os_thread != nullptr &&
        !is_at_breakpoint) {
      sp = crash->os_thread->registers.sp;
    }
  });
  return sp;
}

/// Whether Java code may have taken `word` straight from the shared eden. It does so without TLABs,
/// and where the interpreter and C1's stubs refill a TLAB by themselves.
bool may_be_taken_from_eden(const Vm& vm, const HeapPlan& plan, const Registers& registers,
                            Address word) {
  const Space* space = space_holding(plan, word);
  if (space == nullptr || space->kind != RegionKind::eden || space->packing != Packing::contiguous)
    return false;
  if (!vm.vm_flags().is_on("UseTLAB")) return true;
  if (!vm.vm_flags().is_on("FastTLABRefill") ||
      word.value() != registers.general[frame_layout_of(vm).result_register])
    return false;
  bool is_in_stub = false;
  Findings reported_elsewhere;
  reported_elsewhere.attempt("the code", [&] {
    CodeCache code(vm);
    const CodeBlob* blob = code.find(registers.pc);
    is_in_stub = blob != nullptr && blob->kind != BlobKind::compiled_method;
  });
  return is_in_stub;
}

/// A thread that is building an object has its address in a register or a frame.
void add_held_addresses(const Vm& vm, const HeapPlan& plan, const ThreadRecord& record,
                        Allocations& found) {
  for (const Address word : register_and_frame_words(vm, record)) {
    if (const Tlab* buffer = tlab_holding(plan, word)) {
      if (buffer->thread == record.thread.address()) found.held_in_tlabs.insert(word);
    } else if (record.in_vm ? vm.is_in_heap(word)
                            : may_be_taken_from_eden(vm, plan, record.os_thread->registers, word)) {
      found.held_elsewhere.insert(word);
    }
  }
}

/// The first two flags of a request for memory: no full collection is asked for, and the thread
/// has locked the heap. Other requests, as to revoke a lock's bias, have no such word.
bool are_request_flags(Address word) {
  return (word.value() & UINT16_MAX) == 0x100;
}

/// The request for a collection is on the thread's stack. It starts with a vtable and the thread,
/// and soon goes on with one or two words of flags, a size in words and the address granted.
bool has_granted_block(const Vm& vm, const HeapPlan& plan, const ThreadRecord& record) {
  constexpr std::size_t kRequestWords = 14;
  const std::vector<Address> words = register_and_frame_words(vm, record);
  std::size_t request_end = 0;
  for (std::size_t i = 3; i < words.size(); ++i) {
    if (words[i] == record.thread.address() && vm.libjvm().range.contains(words[i - 1]))
      request_end = i + kRequestWords;
    const Space* space = i < request_end ? space_holding(plan, words[i]) : nullptr;
    const std::uint64_t size = words[i - 1].value();
    if (space == nullptr || size == 0 || size > Limits::kHeapBytes) continue;
    if (!are_request_flags(words[i - 2]) && !are_request_flags(words[i - 3])) continue;
    const AddressRange block{words[i], words[i] + size * kWord};
    if (space->packing == Packing::humongous ? block.begin == space->start
                                             : block.end <= space->top)
      return true;
  }
  return false;
}

/// Only a thread that Java calls runnable can be waiting for memory. What is left of an earlier
/// request on another's stack would hide real damage.
std::set<Address> runnable_threads(const Vm& vm) {
  std::set<Address> runnable;
  Findings reported_elsewhere;
  reported_elsewhere.attempt("the threads", [&] {
    for (const JavaThread& thread : vm.threads().platform_threads({}, 1, reported_elsewhere)) {
      if (thread.state == "RUNNABLE") runnable.insert(thread.address);
    }
  });
  return runnable;
}

bool has_collection_cause(const Vm& vm) {
  std::vector<Setting> counters;
  Findings reported_elsewhere;
  reported_elsewhere.attempt("the counters", [&] { counters = vm.flag_reader().counters(); });
  const auto found = std::ranges::find(counters, "sun.gc.cause", &Setting::name);
  const auto* cause = found != counters.end() ? std::get_if<std::string>(&found->value) : nullptr;
  return cause != nullptr && *cause != "No GC";
}

}  // namespace

std::vector<Address> register_and_frame_words(const Vm& vm, const ThreadRecord& record) {
  constexpr std::uint64_t kMostStackBytes = 64U << 10;
  const Registers& registers = record.os_thread->registers;
  std::vector<Address> words(registers.general.begin(), registers.general.end());
  const Address end = std::min(record.last_java_sp, registers.sp + kMostStackBytes);
  MemoryWindow memory(vm.memory());
  for (Address slot = registers.sp; slot < end && end - slot >= kWord; slot += kWord) {
    const std::uint8_t* word = memory.find(slot, kWord);
    words.push_back(word != nullptr ? load<Address>(word) : Address());
  }
  return words;
}

std::vector<ThreadRecord> busy_threads(const Vm& vm) {
  std::vector<ThreadRecord> busy;
  for (const ThreadRecord& record : vm.thread_list()) {
    // A compiler thread is often in the VM, but no Java code sent it there.
    if (record.in_java || (record.in_vm && record.last_java_sp)) busy.push_back(record);
  }
  const Address crashed = busy.empty() ? Address() : crashed_stack_pointer(vm);
  std::erase_if(busy, [&](const ThreadRecord& each) { return each.stack.contains(crashed); });
  return busy;
}

Allocations find_allocations(const Vm& vm, const HeapPlan& plan) {
  Allocations found{.follows_pause = has_collection_cause(vm)};
  for (const ThreadRecord& record : busy_threads(vm)) {
    found.threads.insert(record.thread.address());
    found.any_busy = true;
    found.any_in_vm |= record.in_vm;
    found.lacks_registers |= record.os_thread == nullptr;
    if (record.os_thread != nullptr) add_held_addresses(vm, plan, record, found);
  }
  std::optional<std::set<Address>> runnable;
  for (const ThreadRecord& record : vm.thread_list()) {
    // A compiler makes the strings that a method's constants stand for.
    if (record.in_vm && !record.last_java_sp) found.threads.insert(record.thread.address());
    if (!record.is_blocked || record.os_thread == nullptr) continue;
    if (!has_granted_block(vm, plan, record)) continue;
    if (!runnable) runnable = runnable_threads(vm);
    found.follows_pause |= runnable->contains(record.thread.address());
  }
  return found;
}

const Tlab* tlab_holding(const HeapPlan& plan, Address address) {
  const auto found = std::ranges::upper_bound(plan.tlabs, address, {}, &Tlab::top);
  return found != plan.tlabs.end() && found->start <= address ? &*found : nullptr;
}

const Space* space_holding(const HeapPlan& plan, Address address) {
  const auto found = std::ranges::upper_bound(plan.spaces, address, {}, &Space::end);
  return found != plan.spaces.end() && found->used().contains(address) ? &*found : nullptr;
}

}  // namespace vmcore::hotspot
