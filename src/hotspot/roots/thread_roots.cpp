#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "hotspot/objects/references.hpp"
#include "hotspot/roots/handle_lists.hpp"
#include "hotspot/roots/root_sets.hpp"
#include "hotspot/threads/stack_reader.hpp"
#include "hotspot/threads/thread_reader.hpp"

namespace vmcore::hotspot {
namespace {

std::string owner_name(const std::string& name, std::int64_t id) {
  return name.empty() ? fmt::format("#{}", id) : name;
}

/// Collects the roots of one thread.
class ThreadRoots {
 public:
  ThreadRoots(const Vm& vm, const Capability& fields, const HandleLists& lists,
              const RootOptions& options, const ObservedThread& observed)
      : vm_(vm),
        fields_(fields),
        lists_(lists),
        options_(options),
        observed_(observed),
        thread_(observed.thread),
        stack_(observed.reader.walked()),
        scanner_(observed.reader.scanner()) {}

  std::vector<Root> collect() && {
    Findings& damage = observed_.damage;
    if (observed_.record == nullptr) {
      add(RootKind::thread, {thread_.object}, std::nullopt);
    } else {
      const StructPtr& record = observed_.record->thread;
      damage.attempt("what the VM holds for it", [&] { add_fields(record); });
      damage.attempt("its handles", [&] { add_handle_area(record); });
      damage.attempt("its JNI local references",
                     [&] { lists_.jni_locals(record, as_jni_local(0)); });
    }
    add_monitors();
    for (std::size_t index = 0; index < stack_.frames.size(); ++index)
      damage.attempt("a frame's references", [&] { add_frame(index); });
    if (observed_.record != nullptr) damage.attempt("its stack", [&] { add_unwalked(); });
    return std::move(roots_);
  }

 private:
  void add(RootKind kind, const FrameReference& held, std::optional<std::uint32_t> index) {
    if (!held.object) return;
    if (index && *index >= thread_.frames.size()) index.reset();
    const Frame* frame = index ? &thread_.frames[*index] : nullptr;
    const bool is_mounted = frame != nullptr && frame->in_virtual_thread && thread_.mounted;
    roots_.push_back(
        {kind, held.object, held.slot,
         is_mounted ? owner_name(thread_.mounted->name, thread_.mounted->id)
                    : owner_name(thread_.name, thread_.id),
         thread_.object, index,
         frame != nullptr ? frame->method().class_name + '.' + frame->method().name : "",
         Strength::strong, held.conservative || (held.is_inferred && !options_.trust_bytecodes),
         kind == RootKind::virtual_thread || observed_.record == nullptr});
  }

  FrameVisitor as(RootKind kind, std::optional<std::uint32_t> index = std::nullopt) {
    return [=, this](const FrameReference& held) {
      if (!monitor_slots_.contains(held.slot)) add(kind, held, index);
    };
  }

  /// A running thread may be between taking a slot and filling it.
  FrameReference in_slot(Address slot, Address sp = Address()) const {
    return {stack_.references.of_frame_at(sp).from_wide(vm_.memory().read<std::uint64_t>(slot)),
            slot, !observed_.at_rest};
  }

  /// They belong to the frame at `index` if that is of a native method. `sp` is of the entry frame
  /// that put them aside, with which the collector updates them.
  SlotVisitor as_jni_local(std::size_t index, Address sp = Address()) {
    const bool is_native =
        index < thread_.frames.size() && thread_.frames[index].kind == FrameKind::native_method;
    return [=, this](Address slot) {
      add(RootKind::jni_local, in_slot(slot, sp),
          is_native ? std::optional<std::uint32_t>(index) : std::nullopt);
    };
  }

  void add_fields(const StructPtr& record) {
    for (const char* key :
         {"JavaThread::_threadObj", "JavaThread::_vthread", "JavaThread::_jvmti_vthread",
          "JavaThread::_scopedValueCache", "ThreadShadow::_pending_exception",
          "JavaThread::_pending_async_exception", "JavaThread::_exception_oop",
          "JavaThread::_vm_result"}) {
      if (!fields_.has(key)) continue;
      const RootField field(fields_, key);
      const Address slot = field.slot(record);
      if (!slot) continue;
      // A concurrent collector updates a thread's own fields together with its stack.
      const bool is_plain = slot != record.address_of(field.member()) ||
                            vm_.pause().value_or(GcState()).kind == GcKind::full;
      add(RootKind::thread,
          is_plain ? FrameReference{vm_.references().in_root_slot(slot), slot} : in_slot(slot),
          std::nullopt);
    }
  }

  /// An arena of slots, whose layout is not exported: whatever does not fit it is left alone.
  void add_handle_area(const StructPtr& record) {
    constexpr std::uint64_t kLargestChunk = 1U << 20;
    const StructPtr arena = record.follow(fields_.member("Thread::_handle_area"));
    if (!arena) return;
    const Address newest = arena.pointer(fields_.member("HandleArea::_chunk"));
    if (vm_.memory().presence(arena.pointer(fields_.member("HandleArea::_first"))) ==
        Presence::unmapped) {
      throw InputError(FindingKind::missing_field,
                       "its HandleArea is damaged or of an unknown layout; a --structs file can "
                       "give the offsets");
    }
    ChainGuard guard("the list of handle chunks", Limits::kHandleBlocks);
    for (StructPtr chunk = arena.follow(fields_.member("HandleArea::_first"));
         guard.visit(chunk.address()); chunk = chunk.follow(fields_.member("HandleChunk::_next"))) {
      const Address first = chunk.address_of(fields_.member("HandleChunk::_data"));
      const AddressRange slots{first,
                               chunk.address() == newest
                                   ? arena.pointer(fields_.member("HandleArea::_hwm"))
                                   : first + chunk.integer(fields_.member("HandleChunk::_len"))};
      if (slots.size() > kLargestChunk) return;
      scanner_.guess_words(stack_.references, slots, as(RootKind::thread));
      if (chunk.address() == newest) return;
    }
  }

  void add_monitors() {
    for (std::uint32_t index = 0; index < thread_.frames.size(); ++index) {
      for (const FrameMonitor& monitor : thread_.frames[index].monitors) {
        const FrameValue& owner = monitor.owner;
        if (monitor.state == MonitorState::eliminated) continue;
        add(RootKind::monitor, {owner.object(), owner.address, owner.guessed}, index);
        if (owner.address) monitor_slots_.insert(owner.address);
      }
    }
  }

  void add_frame(std::size_t index) {
    const PhysicalFrame& frame = stack_.frames[index];
    if (frame.java_frame) next_java_frame_ = *frame.java_frame + 1;
    if (frame.type == FrameType::entry) {
      add_outer_locals(frame);
      return;
    }
    const FrameVisitor visit =
        as(frame.chunk ? RootKind::virtual_thread : RootKind::frame, frame.java_frame);
    scanner_.scan(stack_, index, visit);
    if (frame.method == nullptr) return;
    if (seen_code_.insert(frame.blob != nullptr ? frame.blob->address : frame.method->address)
            .second)
      scanner_.scan_code(stack_, frame, visit);
  }

  /// A call from native code into Java puts the caller's local references aside.
  void add_outer_locals(const PhysicalFrame& entry) {
    if (observed_.record == nullptr || entry.blob != nullptr) return;
    const StructPtr call =
        vm_.at(vm_.memory().pointer(word_at(entry.fp, frame_layout_of(vm_).call_wrapper)));
    if (call.pointer(fields_.member("JavaCallWrapper::_thread")) != thread_.address) return;
    lists_.local_chains(call.follow(fields_.member("JavaCallWrapper::_handles")),
                        as_jni_local(next_java_frame_, entry.sp));
  }

  /// What no frame accounts for: the top of a running thread, and all that lies beyond a break.
  void add_unwalked() {
    const auto on_stack = [&](const PhysicalFrame& frame) {
      return thread_.stack.contains(frame.sp);
    };
    const auto guess_compiled = [&](AddressRange words, const FrameVisitor& visit) {
      if (!thread_.stack.contains(words.begin)) return;
      for (Address at(align_up(words.begin.value(), kWord)); at < words.end; at += kWord)
        scanner_.guess_compiled(stack_.references.of_frame_at(at),
                                vm_.memory().read<std::uint64_t>(at), at, visit);
    };
    Address walked_to = observed_.record->last_java_sp;
    if (stack_.registers) {
      const FrameVisitor visit = as(RootKind::frame, 0);
      for (const std::uint64_t word : stack_.registers->general)
        scanner_.guess_compiled(stack_.references, word, Address(), visit);
      const auto exact = std::ranges::find_if(stack_.frames, [&](const PhysicalFrame& frame) {
        return on_stack(frame) && !frame.approximate && frame.type != FrameType::stub;
      });
      walked_to = exact != stack_.frames.end() ? exact->sp : thread_.stack.end;
      guess_compiled({stack_.registers->sp, walked_to}, visit);
    }
    if (thread_.broken_because.empty()) return;
    for (const PhysicalFrame& frame : stack_.frames) {
      if (on_stack(frame)) walked_to = std::max(walked_to, frame.sp);
    }
    guess_compiled({walked_to, thread_.stack.end}, as(RootKind::frame));
  }

  const Vm& vm_;
  const Capability& fields_;
  const HandleLists& lists_;
  const RootOptions& options_;
  const ObservedThread& observed_;
  const JavaThread& thread_;
  const WalkedStack& stack_;
  FrameScanner& scanner_;
  std::unordered_set<Address> monitor_slots_;
  std::unordered_set<Address> seen_code_;
  std::size_t next_java_frame_ = 0;
  std::vector<Root> roots_;
};

/// `read` shows each thread to an observer.
void add_thread_roots(const Vm& vm, const RootOptions& options, std::vector<Root>& roots,
                      const std::function<void(const StackObserver&)>& read) {
  const Capability fields = vm.capability("thread_roots");
  const HandleLists lists(vm);
  std::mutex mutex;
  std::map<std::tuple<std::int64_t, Address, Address>, std::vector<Root>> by_thread;
  const StackObserver observe = [&](const ObservedThread& observed) {
    std::vector<Root> own = ThreadRoots(vm, fields, lists, options, observed).collect();
    const JavaThread& thread = observed.thread;
    const std::scoped_lock lock(mutex);
    by_thread[{thread.id, thread.object, thread.address}] = std::move(own);
  };
  read(observe);
  std::size_t count = roots.size();
  for (const auto& [thread, own] : by_thread) count += own.size();
  roots.reserve(count);
  for (auto& [thread, own] : by_thread)
    std::ranges::move(std::exchange(own, {}), std::back_inserter(roots));
}

}  // namespace

void add_platform_thread_roots(const Vm& vm, const RootOptions& options, std::vector<Root>& roots,
                               Findings& findings) {
  add_thread_roots(vm, options, roots, [&](const StackObserver& observe) {
    vm.observed_threads().read_platform({}, observe, options.jobs, findings);
  });
}

void add_unmounted_thread_roots(const Vm& vm, const RootOptions& options, std::vector<Root>& roots,
                                Findings& findings) {
  add_thread_roots(vm, options, roots, [&](const StackObserver& observe) {
    vm.observed_threads().read_unmounted({}, observe, options.jobs, findings, findings);
  });
}

}  // namespace vmcore::hotspot
