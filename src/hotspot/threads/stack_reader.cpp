#include "hotspot/threads/stack_reader.hpp"

#include <algorithm>

#include "hotspot/frames/top_frame.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/elf/native_code.hpp"

namespace vmcore::hotspot {
namespace {

/// Deoptimization replaces the newest frames in several steps, with their slots filled last.
void distrust_unpacked_frames(PhysicalFrames& frames) {
  for (PhysicalFrame& frame : frames) {
    if (frame.type == FrameType::entry) return;
    frame.approximate = true;
  }
}

}  // namespace

StackReader::StackReader(const Vm& vm, const StackOptions& options)
    : walker_(vm),
      java_frames_(walker_, options),
      unpacked_frames_(vm.capability("threads").optional_member("JavaThread::_vframe_array_head")) {
}

template <class Walk>
void StackReader::read(JavaThread& thread, const StackReferences& references, Findings& findings,
                       Walk&& walk) {
  const auto step = [&](const auto& work) {
    findings.attempt("the rest of its stack", [&] {
      try {
        work();
      } catch (const Error& error) {
        thread.broken_because = error.what();
        throw;
      }
    });
  };
  walked_.references = references;
  forget();
  step([&] { walk(walked_.frames); });
  step([&] { java_frames_.add(thread, walked_, findings); });
}

void StackReader::read_platform(const ThreadRecord& record, JavaThread& thread,
                                Findings& findings) {
  StackReferences references = walker_.references();
  findings.attempt("its color", [&] { references = references.of_thread(record.thread); });
  std::optional<PhysicalFrame> guessed;
  read(thread, references, findings, [&](PhysicalFrames& frames) {
    walk_platform(record, frames);
    const auto newest = std::ranges::find_if(
        frames, [](const PhysicalFrame& frame) { return frame.method != nullptr; });
    if (newest != frames.end() && newest->type == FrameType::compiled && newest->approximate)
      guessed = *newest;
  });
  if (guessed) explain_fault(*guessed, thread);
}

void StackReader::explain_fault(const PhysicalFrame& newest, JavaThread& thread) {
  Findings costs_only_a_guess;
  costs_only_a_guess.attempt("the inlined methods", [&] {
    if (!crash_) crash_ = walker_.vm().crash(costs_only_a_guess).value_or(Crash());
    if (crash_->fault_address() && crash_->os_thread == thread.os_thread)
      java_frames_.add_inlined_access(thread, walked_, newest, crash_->access);
  });
}

void StackReader::read_unmounted(Address continuation, JavaThread& thread, Findings& findings) {
  read(thread, walker_.references(), findings,
       [&](PhysicalFrames& frames) { walker_.walk_chunks(continuation, frames); });
}

void StackReader::walk_platform(const ThreadRecord& record, PhysicalFrames& frames) {
  const std::optional<FramePosition> anchor = walker_.anchor_of(record);
  if (record.in_java) {
    walk_in_java(record, anchor, frames);
  } else if (anchor) {
    walker_.walk(record, *anchor, frames);
  } else if (record.in_vm && record.os_thread != nullptr) {
    // The error handler may have changed the state of a thread that crashed in Java code. With no
    // handler, generated code is a stub that the VM called, as a compiler does to flush its code.
    const Registers registers = interrupted_registers(*record.os_thread);
    if (registers.sp != record.os_thread->registers.sp && walker_.code().contains(registers.pc)) {
      walked_.registers = registers;
      walk_running_thread(walker_, record, registers, frames);
    }
  }
  if (unpacked_frames_ && record.thread.pointer(*unpacked_frames_)) {
    distrust_unpacked_frames(frames);
  }
}

void StackReader::walk_in_java(const ThreadRecord& record,
                               const std::optional<FramePosition>& anchor, PhysicalFrames& frames) {
  Findings ignored;
  if (record.os_thread != nullptr) walked_.registers = interrupted_registers(*record.os_thread);
  if (anchor && ignored.attempt("an anchor", [&] { walker_.walk(record, *anchor, frames); })) {
    // Generated code may be halfway through setting the anchor. In the VM, as at a safepoint poll,
    // it stands.
    if (record.os_thread == nullptr || walker_.code().contains(record.os_thread->registers.pc)) {
      mark_newest_approximate(frames);
    } else {
      walked_.registers.reset();
    }
    return;
  }
  if (!walked_.registers) {
    throw MissingMemory(record.thread.address(),
                        "it was running Java code, and the core lacks its registers");
  }
  walk_running_thread(walker_, record, *walked_.registers, frames);
}

Registers StackReader::interrupted_registers(const OsThread& thread) {
  if (walker_.code().contains(thread.registers.pc)) return thread.registers;
  const std::vector<SignalFrame> handlers = walker_.vm().native_code().signal_frames(thread);
  return handlers.empty() ? thread.registers : handlers.back().registers;
}

}  // namespace vmcore::hotspot
