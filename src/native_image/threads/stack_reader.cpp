#include "native_image/threads/stack_reader.hpp"

#include <algorithm>
#include <set>

#include "model/thread_objects.hpp"
#include "native_image/threads/frame_values.hpp"
#include "native_image/threads/monitors.hpp"
#include "vmcore/cpu/cpu.hpp"

namespace vmcore::native_image {
namespace {

void add_guesses_of(const Vm& vm, std::uint64_t word, Address slot,
                    std::vector<StackReference>& found) {
  for (const Address pointer : {Address(word), vm.image().decode(word)}) {
    if (word % kWord != 0 || !vm.is_in_heap(pointer)) continue;
    const Address object = vm.resolve(pointer, slot);
    if (vm.class_at(object) != nullptr) found.push_back({object, slot, std::nullopt, true});
  }
}

/// Thread.threadStatus has the bits of JVMTI.
ThreadState state_in(std::int64_t status) {
  const bool is_timed = (status & 0x20) != 0;
  if ((status & 0x400) != 0) return kBlocked;
  if ((status & 0x200) != 0) return is_timed ? kTimedParked : kParked;
  if ((status & 0x100) != 0) return is_timed ? kTimedWaiting : kWaiting;
  return (status & 0x40) != 0 ? kSleeping : kRunnable;
}

void add_identity(const Object& object, JavaThread& thread) {
  const std::optional<Object> own = object.as("java.lang.Thread");
  thread.name = name_of_thread(object);
  thread.id = id_of_thread(object);
  const std::optional<Object> holder =
      own && own->has_field("holder") ? own->follow("holder") : own;
  if (!holder) return;
  const ThreadState state = state_in(holder->field("threadStatus").integer());
  thread.state = state.name;
  thread.state_detail = state.detail;
  thread.priority = static_cast<int>(holder->field("priority").integer());
  thread.daemon = holder->field("daemon").integer() != 0;
}

}  // namespace

std::vector<StackReference> guess_references(const Vm& vm, AddressRange range) {
  std::vector<std::uint8_t> scratch;
  const Bytes words = vm.memory().bytes(range.begin, range.size(), scratch);
  std::vector<StackReference> found;
  for (std::size_t at = 0; at + kWord <= words.size(); at += kWord)
    add_guesses_of(vm, load<std::uint64_t>(&words[at]), range.begin + at, found);
  return found;
}

JavaThread StackReader::read(const IsolateThread& record, Findings& findings,
                             std::vector<StackReference>* references) {
  JavaThread thread{.tid = record.os_thread != nullptr ? record.os_thread->tid : 0,
                    .state = std::string(kRunnable.name),
                    .address = record.address,
                    .stack = record.stack,
                    .os_thread = record.os_thread};
  references_.clear();
  Findings damage;
  damage.attempt("its Thread", [&] {
    thread.object = vm_.thread_list().object_of(record);
    if (thread.object) add_identity(Object(vm_, thread.object), thread);
  });
  WalkedStack stack;
  damage.attempt("its stack", [&] { stack = walk_stack(vm_, record); });
  thread.native_callers = stack.native_callers;
  thread.broken_because = stack.broken_because;
  if (!stack.broken_because.empty()) {
    damage.add({FindingKind::broken_stack,
                stack.is_cut_off || stack.is_sound ? Severity::inconclusive : Severity::corrupt,
                record.address, "its stack cannot be followed: " + stack.broken_because});
  }
  for (const PhysicalFrame& physical : stack.frames)
    damage.attempt("a frame", [&] { add_frames(record, physical, thread); });
  damage.attempt("its locks", [&] {
    if (references != nullptr) add_guessed_references(record, stack, thread);
    add_held_monitors(thread);
    add_wait(thread);
  });
  report_thread_damage(thread, !stack.registers, damage, findings);
  if (references != nullptr) *references = std::move(references_);
  return thread;
}

std::shared_ptr<const Method> StackReader::method_of(const RecordedFrame& frame) {
  std::shared_ptr<const Method>& method = methods_[{frame.class_or_method, frame.name}];
  if (!method) method = std::make_shared<const Method>(vm_.code().method_of(frame));
  return method;
}

void StackReader::add_frames(const IsolateThread& record, const PhysicalFrame& physical,
                             JavaThread& thread) {
  const CodeInfo& code = vm_.code();
  FrameRecord noted = physical.is_at_site ? code.record_of(physical.entry) : FrameRecord();
  const bool is_exact = !noted.frames.empty();
  if (const auto around = is_exact ? std::nullopt : code.method_around(physical.pc))
    noted.frames.push_back(*around);
  std::vector<Frame> frames = frames_of(noted, std::bind_front(&StackReader::method_of, this));
  if (frames.empty()) {
    frames.push_back(
        {.kind = FrameKind::compiled,
         .java_method = std::make_shared<const Method>(Method{"(unnamed", "method)"})});
  }
  for (Frame& frame : frames) {
    frame.pc = physical.pc;
    frame.sp = physical.extent.begin;
    frame.approximate = physical.is_guessed;
    thread.frames.push_back(std::move(frame));
  }
  if (noted.has_values) {
    const std::span added = std::span(thread.frames).last(frames.size());
    add_recorded_values(vm_, noted, record.address, added);
    for (Frame& frame : options_.with_values ? added.first(0) : added)
      frame.locals = frame.stack = {};
  }
  const std::size_t before = references_.size();
  if (physical.is_at_site && !physical.may_be_stale) add_mapped_references(physical, thread);
  if (noted.has_values || !options_.with_values) return;
  // All that an ordinary frame records of its values.
  std::vector<FrameValue>& values = thread.frames.back().stack;
  for (const StackReference& each : std::span(references_).subspan(before)) {
    values.push_back(reference_value(vm_, each.object, each.slot));
    values.back().slot = static_cast<int>(values.size() - 1);
  }
}

void StackReader::add_mapped_references(const PhysicalFrame& physical, JavaThread& thread) {
  const Address base = vm_.image().base;
  for (const StackSlot& each : vm_.code().stack_map_of(physical.entry)) {
    const Address slot = physical.extent.begin + static_cast<std::uint64_t>(each.offset);
    const auto stored = vm_.memory().read<std::uint64_t>(slot);
    const Address object = each.is_relative ? base + stored : Address(stored);
    if (object && object != base)
      references_.push_back({vm_.resolve(object, slot), slot, thread.frames.size() - 1});
  }
}

/// Between safepoints nothing says where the references are, nor does it below a break.
void StackReader::add_guessed_references(const IsolateThread& record, const WalkedStack& stack,
                                         const JavaThread& thread) {
  const auto add_range = [&](AddressRange range, std::optional<std::uint32_t> frame) {
    if (!record.stack.contains(range.begin)) return;
    for (StackReference each : guess_references(vm_, range)) {
      each.frame = frame;
      references_.push_back(each);
    }
  };
  if (stack.registers) {
    for (const std::uint64_t word : stack.registers->general)
      add_guesses_of(vm_, word, Address(), references_);
  }
  for (const PhysicalFrame& physical : stack.frames) {
    if (physical.is_at_site && physical.entry.has_stack_map && !physical.may_be_stale) continue;
    const auto after =
        std::ranges::upper_bound(thread.frames, physical.extent.begin, {}, &Frame::sp);
    const auto count = static_cast<std::uint32_t>(after - thread.frames.begin());
    add_range(physical.extent, count != 0 ? std::optional(count - 1) : std::nullopt);
  }
  if (stack.broken_because.empty() || stack.is_cut_off) return;
  const Address sp = record.os_thread != nullptr ? record.os_thread->registers.sp : Address();
  add_range({stack.frames.empty() ? sp : stack.frames.back().extent.end, record.stack.end},
            std::nullopt);
}

/// The frame that entered a monitor keeps its object, to leave it again. So may others, and the
/// newest of them is taken.
void StackReader::add_held_monitors(JavaThread& thread) const {
  std::set<Address> listed;
  for (const Frame& frame : thread.frames) {
    for (const FrameMonitor& monitor : frame.monitors) listed.insert(monitor.owner.object());
  }
  for (auto each = references_.begin(); each != references_.end() && thread.id != 0; ++each) {
    const Address monitor =
        each->frame && !each->is_guessed ? monitor_of(vm_, each->object) : Address();
    if (monitor && owner_of_monitor(vm_, monitor) == thread.id &&
        listed.insert(each->object).second)
      thread.frames[*each->frame].monitors.push_back(
          {reference_value(vm_, each->object, each->slot)});
  }
}

/// A monitor is a lock of the VM's own, on which a thread parks like on any other.
void StackReader::add_wait(JavaThread& thread) const {
  if (!thread.object || thread.state == kRunnable.name) return;
  const std::optional<Object> own = Object(vm_, thread.object).as("java.lang.Thread");
  const std::optional<Object> blocker = own ? own->follow("parkBlocker") : std::nullopt;
  if (!blocker) return;
  const std::string& name = blocker->java_class().name;
  const bool is_waiting = name.ends_with("$JavaMonitorConditionObject");
  if (!is_waiting && !name.ends_with(".monitor.JavaMonitor")) {
    thread.waiting_for = parked_for(blocker);
    return;
  }
  const std::vector<Address> monitors =
      is_waiting ? vm_.held_by(blocker->address(), ".monitor.JavaMonitor")
                 : std::vector{blocker->address()};
  if (monitors.empty()) return;
  const Address monitor = monitors.front();
  const auto locked = std::ranges::find_if(references_, [&](const StackReference& each) {
    return each.frame && monitor_of(vm_, each.object) == monitor;
  });
  // No frame need refer to a class, or to another object of the image heap.
  const FrameValue object = locked != references_.end()
                                ? reference_value(vm_, locked->object, locked->slot)
                                : reference_value(vm_, monitor, Address());
  thread.waiting_for = {is_waiting ? WaitKind::object_wait : WaitKind::monitor_enter,
                        object.object(), object.referent, monitor,
                        is_waiting ? 0 : owner_of_monitor(vm_, monitor)};
  if (locked != references_.end() && locked->frame) {
    std::vector<FrameMonitor>& of_frame = thread.frames[*locked->frame].monitors;
    if (std::ranges::none_of(of_frame, [&](const FrameMonitor& each) {
          return each.owner.object() == object.object();
        }))
      of_frame.insert(of_frame.begin(), {object});
  }
  mark_awaited_monitors(thread);
}

}  // namespace vmcore::native_image
