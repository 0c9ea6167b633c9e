#include "openj9/roots/thread_roots.hpp"

#include "openj9/objects.hpp"
#include "openj9/pool.hpp"
#include "openj9/threads/thread_reader.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {
namespace {

class ThreadRoots {
 public:
  ThreadRoots(const Vm& vm, const Capability& fields, const ThreadRecord& record,
              const JavaThread& thread, std::vector<Root>& roots)
      : vm_(vm), fields_(fields), record_(record), thread_(thread), roots_(roots) {}

  void add_fields() {
    for (const char* key :
         {"J9VMThread::threadObject", "J9VMThread::carrierThreadObject", "J9VMThread::jitException",
          "J9VMThread::currentException", "J9VMThread::stopThrowable",
          "J9VMThread::outOfMemoryError", "J9VMThread::blockingEnterObject",
          "J9VMThread::forceEarlyReturnObjectSlot", "J9VMThread::javaLangThreadLocalCache",
          "J9VMThread::scopedValueCache"}) {
      if (fields_.has(key))
        add_slot(RootKind::thread, record_.thread.address_of(fields_.member(key)));
    }
  }

  /// The first few are on the stack, and the rest in pools.
  void add_jni_locals() {
    ChainGuard guard("the list of JNI frames", Limits::kHandleBlocks);
    for (StructPtr frame = record_.thread.follow(fields_.member("J9VMThread::jniLocalReferences"));
         guard.visit(frame.address());
         frame = frame.follow(fields_.member("J9JNIReferenceFrame::previous"))) {
      for_each_in_pool(
          vm_, frame.follow(fields_.member("J9JNIReferenceFrame::references")),
          [&](const StructPtr& entry) { add_slot(RootKind::jni_local, entry.address()); });
    }
  }

  void add_locks() {
    for (const char* key :
         {"J9VMThread::monitorEnterRecords", "J9VMThread::jniMonitorEnterRecords"}) {
      ChainGuard guard("the list of entered monitors", Limits::kHandleBlocks);
      for (StructPtr each = record_.thread.follow(fields_.member(key)); guard.visit(each.address());
           each = each.follow(fields_.member("J9MonitorEnterRecord::next")))
        add_slot(RootKind::monitor,
                 each.address_of(fields_.member("J9MonitorEnterRecord::object")));
    }
  }

  void add_stack(const WalkedStack& stack, LocalLiveness& liveness) {
    const StackState& state = stack.state;
    // A running thread may have called further since it saved its sp.
    const bool knows_sp = state.stack.contains(state.sp) && thread_.broken_because.empty() &&
                          (thread_.frames.empty() || !thread_.frames.front().approximate);
    Address reached = knows_sp || !record_.is_running
                          ? std::clamp(state.sp, state.stack.begin, state.stack.end)
                          : state.stack.begin;
    std::uint32_t index = stack.first_index;
    for (const StackFrame& frame : stack.frames) {
      if (!frame.method) continue;
      add_words({reached, frame.operands.end}, stack, index);
      const LiveLocals* live =
          thread_.frames[index].approximate ? nullptr : liveness.at(*frame.method, frame.bci);
      for (std::uint64_t slot = 0; slot < frame.locals.size() / kWord; ++slot) {
        const Address end = frame.locals.end - slot * kWord;
        const bool is_known = live != nullptr && slot < live->size();
        if (!is_known || (*live)[slot] == JavaKind::reference)
          add_words({end - kWord, end}, stack, index, is_known);
      }
      // A class is not unloaded while one of its methods runs.
      if (frame.method->owner->loader && frame.method->owner->mirror)
        add(RootKind::frame, frame.method->owner->mirror, Address(), stack.is_in_heap, index);
      reached = frame.locals.end;
      ++index;
    }
    add_words({reached, state.stack.end}, stack, std::nullopt);
    if (stack.has_compiled_frames) add_compiled_state({reached, state.stack.end}, stack);
  }

 private:
  Root& add(RootKind kind, Address object, Address slot, bool is_mounted,
            std::optional<std::uint32_t> index) {
    const Method* method = index ? &thread_.frames[*index].method() : nullptr;
    return roots_.emplace_back(Root{
        kind, object, slot, is_mounted && thread_.mounted ? thread_.mounted->name : thread_.name,
        thread_.object, index, method != nullptr ? method->class_name + '.' + method->name : ""});
  }

  /// A running thread may be between taking a slot and filling it.
  void add_slot(RootKind kind, Address slot) {
    if (const Address object = vm_.objects().in_root(slot))
      add(kind, object, slot, false, std::nullopt).conservative = record_.is_running;
  }

  void add_words(AddressRange range, const WalkedStack& stack, std::optional<std::uint32_t> index,
                 bool is_exact = false) {
    for_each_stack_reference(vm_, range, [&](Address slot, Address object) {
      add(RootKind::frame, object, slot, stack.is_in_heap, index).conservative = !is_exact;
    });
  }

  /// Compiled code also keeps references in registers, which each interpreter has saved, and in
  /// the compressed fields of objects that it allocated on its stack.
  void add_compiled_state(AddressRange frames, const WalkedStack& stack) {
    constexpr std::uint64_t kMostRegisters = 32;
    const Capability fields = vm_.capability("threads");
    ChainGuard guard("the list of interpreters", Limits::kHandleBlocks);
    for (StructPtr each = record_.thread.follow(fields.member("J9VMThread::entryLocalStorage"));
         guard.visit(each.address());
         each = each.follow(fields.member("J9VMEntryLocalStorage::oldEntryLocalStorage"))) {
      if (const Address saved =
              each.pointer(fields.member("J9VMEntryLocalStorage::jitGlobalStorageBase")))
        add_words({saved, saved + kMostRegisters * kWord}, stack, std::nullopt);
    }
    const std::uint64_t width = vm_.objects().format().bytes;
    for (Address slot = frames.begin; width < kWord && slot < frames.end; slot += width) {
      const Address object = vm_.objects().in_heap_slot(slot);
      if (vm_.gc().is_in_heap(object) && vm_.objects().try_header_of(object))
        add(RootKind::frame, object, slot, stack.is_in_heap, std::nullopt).conservative = true;
    }
  }

  const Vm& vm_;
  const Capability& fields_;
  const ThreadRecord& record_;
  const JavaThread& thread_;
  std::vector<Root>& roots_;
};

}  // namespace

void for_each_stack_reference(const Vm& vm, AddressRange range,
                              const std::function<void(Address, Address)>& visit) {
  std::vector<std::uint8_t> scratch;
  const Bytes words = vm.memory().bytes(range.begin, range.size(), scratch);
  for (std::size_t at = 0; at + kWord <= words.size(); at += kWord) {
    const auto word = load<Address>(&words[at]);
    if (!vm.gc().is_in_heap(word)) continue;
    const Address object = vm.gc().heap().copy_of(word);
    if (vm.objects().try_header_of(object)) visit(range.begin + at, object);
  }
}

void add_thread_roots(const Vm& vm, std::vector<Root>& roots, Findings& findings) {
  const Capability fields = vm.capability("thread_roots");
  LocalLiveness liveness(vm.memory());
  const auto observe = [&](const ThreadRecord& record, const JavaThread& thread,
                           std::span<const WalkedStack> stacks, Findings& damage) {
    ThreadRoots found(vm, fields, record, thread, roots);
    damage.attempt("what the VM holds for it", [&] { found.add_fields(); });
    damage.attempt("its JNI local references", [&] { found.add_jni_locals(); });
    damage.attempt("its locks", [&] { found.add_locks(); });
    for (const WalkedStack& stack : stacks)
      damage.attempt("its stack", [&] { found.add_stack(stack, liveness); });
  };
  vm.thread_reader().read_platform({}, observe, findings);
}

}  // namespace vmcore::openj9
