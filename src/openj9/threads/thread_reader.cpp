#include "openj9/threads/thread_reader.hpp"

#include <algorithm>

#include "model/thread_objects.hpp"
#include "openj9/objects.hpp"
#include "openj9/threads/monitors.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {
namespace {

void set_state(JavaThread& thread, ThreadState state) {
  thread.state = state.name;
  thread.state_detail = state.detail;
}

}  // namespace

bool Threads::has_flag(const ThreadRecord& record, std::string_view flag) const {
  return (record.thread.integer(fields_.member("J9VMThread::publicFlags")) &
          fields_.constant(flag)) != 0;
}

Address Threads::continuation_of(const ThreadRecord& record) const {
  const std::optional<Member> current = fields_.optional_member("J9VMThread::currentContinuation");
  return current ? record.thread.pointer(*current) : Address();
}

void Threads::read_identity(const ThreadRecord& record, JavaThread& thread) const {
  const auto object_in = [&](std::string_view key) {
    return Object::at(vm_, vm_.objects().in_root(record.thread.address_of(fields_.member(key))));
  };
  if (const StructPtr omr = record.thread.follow(fields_.member("J9VMThread::omrVMThread"))) {
    if (const Address name = omr.pointer(fields_.member("OMR_VMThread::threadName")))
      thread.name = vm_.memory().c_string(name, Limits::kNameBytes);
  }
  std::optional<Object> object = object_in("J9VMThread::threadObject");
  if (object && object->as("java.lang.VirtualThread")) {
    thread.mounted = {name_of_thread(*object), id_of_thread(*object), object->address()};
    object = object_in("J9VMThread::carrierThreadObject");
  }
  // A thread that is attaching has none yet.
  if (!object) return;
  thread.object = object->address();
  thread.id = id_of_thread(*object);
  thread.name = name_of_thread(*object);
  // Up to Java 17, OpenJ9 has a java.lang.Thread of its own.
  const Object base = object->as("java.lang.Thread").value_or(*object);
  const bool is_openjdks = base.has_field("holder");
  if (const std::optional<Object> holder = is_openjdks ? base.follow("holder") : base) {
    thread.priority = static_cast<int>(holder->field("priority").integer());
    thread.daemon = holder->field(is_openjdks ? "daemon" : "isDaemon").integer() != 0;
  }
}

void Threads::read_state(const ThreadRecord& record, JavaThread& thread) const {
  const bool is_timed = has_flag(record, "J9Consts::J9_PUBLIC_FLAGS_THREAD_TIMED");
  const ThreadState waiting = is_timed ? kTimedWaiting : kWaiting;
  set_state(thread, kRunnable);
  if (has_flag(record, "J9Consts::J9_PUBLIC_FLAGS_THREAD_BLOCKED")) {
    set_state(thread, kBlocked);
  } else if (has_flag(record, "J9Consts::J9_PUBLIC_FLAGS_THREAD_WAITING")) {
    const std::int64_t flags = record.thread.follow(fields_.member("J9VMThread::osThread"))
                                   .integer(fields_.member("J9AbstractThread::flags"));
    const bool is_woken =
        (flags & (fields_.constant("J9AbstractThread::J9THREAD_FLAG_BLOCKED") |
                  fields_.constant("J9AbstractThread::J9THREAD_FLAG_NOTIFIED"))) != 0;
    set_state(thread, is_woken ? kBlocked : waiting);
  } else if (has_flag(record, "J9Consts::J9_PUBLIC_FLAGS_THREAD_PARKED")) {
    set_state(thread, is_timed ? kTimedParked : kParked);
  } else if (has_flag(record, "J9Consts::J9_PUBLIC_FLAGS_THREAD_SLEEPING")) {
    set_state(thread, kSleeping);
  }
  if (!thread.mounted) return;
  thread.mounted->state = thread.state;
  thread.mounted->state_detail = thread.state_detail;
}

void Threads::read_wait(const ThreadRecord& record, Monitors& monitors,
                        const std::unordered_map<Address, std::int64_t>& ids,
                        JavaThread& thread) const {
  if (thread.state_detail == "parking") {
    const Object own(vm_, thread.mounted ? thread.mounted->object : thread.object);
    thread.waiting_for = parked_for(own.as("java.lang.Thread").value_or(own).follow("parkBlocker"));
    return;
  }
  const std::optional<Object> object =
      thread.state_detail != "on object monitor"
          ? std::nullopt
          : Object::at(vm_, vm_.objects().in_root(record.thread.address_of(
                                fields_.member("J9VMThread::blockingEnterObject"))));
  if (!object) return;
  const bool is_entering = has_flag(record, "J9Consts::J9_PUBLIC_FLAGS_THREAD_BLOCKED");
  LockWait wait{is_entering                 ? WaitKind::monitor_enter
                : thread.state == "BLOCKED" ? WaitKind::monitor_reenter
                                            : WaitKind::object_wait,
                object->address(), type_at(vm_, object->address())};
  Monitors::Lock lock = monitors.of(object->address(), object->java_class());
  if (!is_entering && object->as("java.lang.J9VMInternals$ClassInitializationLock")) {
    wait.initializing = vm_.class_of_mirror(object->field("theClass").address());
    // While a class is being initialized, its status is the thread that does so.
    if (wait.initializing != nullptr) {
      lock.owner = Address(
          vm_.at(wait.initializing->address).integer(fields_.member("J9Class::initializeStatus")) &
          ~(kWord - 1));
    }
  }
  wait.monitor = lock.monitor;
  if (const auto owner = ids.find(lock.owner); owner != ids.end()) wait.owner_id = owner->second;
  thread.waiting_for = std::move(wait);
  mark_awaited_monitors(thread);
  // The VM makes no record of a lock until it has it.
  const auto is_listed = [](const FrameMonitor& each) {
    return each.state == MonitorState::waiting_to_lock;
  };
  if (is_entering && !thread.frames.empty() &&
      std::ranges::none_of(thread.frames.front().monitors, is_listed)) {
    std::vector<FrameMonitor>& listed = thread.frames.front().monitors;
    listed.insert(listed.begin(), {{.location = ValueLocation::constant,
                                    .value = Value{JavaKind::reference, object->address().value()},
                                    .referent = thread.waiting_for->type},
                                   MonitorState::waiting_to_lock});
  }
}

/// Native frames are told from Java ones by their sp. Each call from native code starts an
/// interpreter, whose place on the native stack stands in for that of all its Java frames.
void Threads::place_on_native_stack(const ThreadRecord& record, std::span<const WalkedStack> stacks,
                                    JavaThread& thread) const {
  StructPtr interpreter = record.thread.follow(fields_.member("J9VMThread::entryLocalStorage"));
  auto frame = thread.frames.begin();
  for (const WalkedStack& stack : stacks) {
    std::uint32_t call_ins = 0;
    for (const StackFrame& walked : stack.frames) {
      for (; interpreter && call_ins < walked.call_ins; ++call_ins)
        interpreter =
            interpreter.follow(fields_.member("J9VMEntryLocalStorage::oldEntryLocalStorage"));
      if (walked.method && interpreter)
        frame++->sp =
            interpreter.pointer(fields_.member("J9VMEntryLocalStorage::jitGlobalStorageBase"));
    }
  }
}

std::vector<WalkedStack> Threads::read_stacks(const ThreadRecord& record, StackReader& reader,
                                              JavaThread& thread, Findings& damage) const {
  const Capability fields = vm_.capability("stacks");
  // A thread saves its registers before it calls into the VM, as for a dump or a collection.
  const bool asked_for_dump = record.os_thread != nullptr && vm_.was_asked_to_dump();
  const bool may_be_stale = record.is_running && !record.is_collecting && !asked_for_dump;
  std::vector<WalkedStack> stacks;
  stacks.push_back(reader.read(read_stack_state(fields, record.thread, "J9VMThread"), may_be_stale,
                               thread, damage));
  if (const Address continuation = continuation_of(record)) {
    stacks.front().is_in_heap = true;
    for (Frame& frame : thread.frames) frame.in_virtual_thread = thread.mounted.has_value();
    // While it is mounted, a continuation keeps the carrier's stack.
    damage.attempt("its own stack", [&] {
      stacks.push_back(
          reader.read(read_stack_state(fields, vm_.at(continuation), "J9VMContinuation"), false,
                      thread, damage));
    });
  }
  Findings().attempt("its native stack", [&] { place_on_native_stack(record, stacks, thread); });
  return stacks;
}

std::vector<JavaThread> Threads::read_platform(const StackOptions& options, const Observer& observe,
                                               Findings& findings) const {
  const std::vector<ThreadRecord>& records = vm_.thread_list();
  std::vector<JavaThread> threads(records.size());
  std::unordered_map<Address, std::int64_t> ids;
  const auto is_at_rest = [&](const ThreadRecord& record) {
    return !record.is_running && !vm_.gc().gc_state();
  };
  for (std::size_t i = 0; i < records.size(); ++i) {
    JavaThread& thread = threads[i];
    thread.name = fmt::format("thread {}", records[i].tid);
    thread.tid = records[i].tid;
    thread.address = records[i].thread.address();
    thread.os_thread = records[i].os_thread;
    Findings damage;
    damage.attempt("its Thread object", [&] { read_identity(records[i], thread); });
    damage.attempt("its state", [&] { read_state(records[i], thread); });
    ids.emplace(thread.address, thread.mounted ? thread.mounted->id : thread.id);
    report_thread_damage(thread, is_at_rest(records[i]), damage, findings);
  }
  StackReader reader(vm_, options);
  Monitors monitors(vm_);
  for (std::size_t i = 0; i < records.size(); ++i) {
    Findings damage;
    std::vector<WalkedStack> stacks;
    damage.attempt("its stack",
                   [&] { stacks = read_stacks(records[i], reader, threads[i], damage); });
    damage.attempt("what it waits for", [&] { read_wait(records[i], monitors, ids, threads[i]); });
    if (observe) observe(records[i], threads[i], stacks, damage);
    report_thread_damage(threads[i], is_at_rest(records[i]), damage, findings);
  }
  return threads;
}

std::vector<JavaThread> Threads::platform_threads(const StackOptions& options, unsigned /*jobs*/,
                                                  Findings& findings) const {
  return read_platform(options, {}, findings);
}

StackState Threads::stack_of_continuation(const Object& continuation) const {
  const Address record = continuation.as("jdk.internal.vm.Continuation")
                             .value_or(continuation)
                             .field("vmRef")
                             .address();
  const std::unordered_set<Address>& mounted = mounted_.get([&] {
    auto found = std::make_unique<std::unordered_set<Address>>();
    for (const ThreadRecord& each : vm_.thread_list()) found->insert(continuation_of(each));
    return found;
  });
  if (!record || mounted.contains(record)) return {};
  return read_stack_state(vm_.capability("stacks"), vm_.at(record), "J9VMContinuation");
}

bool Threads::may_have_unmounted_threads() const {
  return vm_.classes().boot_class("java.lang.VirtualThread") != nullptr;
}

std::vector<JavaThread> Threads::unmounted_threads(const StackOptions& options, unsigned jobs,
                                                   Findings& findings) const {
  if (!may_have_unmounted_threads()) return {};
  const VirtualThreadStates states(vm_);
  StackReader reader(vm_, options);
  std::vector<JavaThread> threads;
  for (const Address address : find_virtual_threads(vm_, jobs, findings)) {
    JavaThread thread;
    Findings damage;
    damage.attempt(fmt::format("its object at {}", address), [&] {
      const Object object(vm_, address);
      const std::optional<ThreadState> state = states.of(object);
      const std::optional<Object> continuation = state ? object.follow("cont") : std::nullopt;
      const StackState stack = continuation ? stack_of_continuation(*continuation) : StackState();
      if (!state || stack.stack.empty()) return;
      thread.is_virtual = thread.daemon = true;
      thread.object = address;
      thread.id = id_of_thread(object);
      thread.name = name_of_thread(object);
      set_state(thread, *state);
      reader.read(stack, false, thread, damage);
      if (state->detail == "parking") thread.waiting_for = parked_for(object.follow("parkBlocker"));
    });
    report_thread_damage(thread, thread.state != "RUNNABLE" && !vm_.gc().gc_state(), damage,
                         findings);
    if (thread.is_virtual) threads.push_back(std::move(thread));
  }
  std::ranges::stable_sort(threads, {}, &JavaThread::id);
  return threads;
}

}  // namespace vmcore::openj9
