#include "hotspot/crash/crash_reader.hpp"

#include <algorithm>
#include <csignal>
#include <ranges>

#include "hotspot/crash/error_record.hpp"
#include "hotspot/crash/thread_records.hpp"
#include "vmcore/elf/loaded_image.hpp"

namespace vmcore::hotspot {
namespace {

/// A debugger's snapshot records the signal that stopped the process, which is none of these.
bool dumps_core(int signal) {
  constexpr std::array kSignals{SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,
                                SIGFPE,  SIGSEGV, SIGXCPU, SIGXFSZ, SIGSYS};
  return std::ranges::find(kSignals, signal) != kSignals.end();
}

Crash crash_by_signal(const Process& process, const Signal& signal, const OsThread* thread) {
  // A CPU limit or a terminal's quit key hits whichever thread happens to run.
  const bool is_from_system =
      signal.code == SI_KERNEL && (signal.number == SIGXCPU || signal.number == SIGQUIT);
  if (is_from_system || (signal.code <= 0 && signal.sender_pid != process.pid)) {
    return {.kind = CrashKind::killed, .signal = signal};
  }
  Crash crash{.kind = CrashKind::signal, .signal = signal, .os_thread = thread};
  if (thread != nullptr) crash.registers = thread->registers;
  return crash;
}

Crash crash_in_handler(const Process& process, const SignalFrame& frame, const OsThread* thread) {
  Crash crash = crash_by_signal(process, frame.signal, thread);
  if (crash.kind == CrashKind::signal) {
    crash.registers = frame.registers;
    crash.access = frame.access;
  }
  return crash;
}

std::string describe_failed_allocation(const ErrorRecord& record) {
  const char* call = record.id == ErrorId::malloc_failed ? "malloc"
                     : record.id == ErrorId::mmap_failed ? "mmap"
                                                         : "mprotect";
  const std::string& purpose = record.detail.empty() ? record.message : record.detail;
  return fmt::format("Native memory allocation ({}) of {} bytes failed{}{}", call, record.size,
                     purpose.empty() ? "" : ": ", purpose);
}

Crash crash_by_record(const Vm& vm, const ErrorRecord& record) {
  const Process& process = vm.process();
  const OsThread* thread = thread_with_stack_at(process, record.on_stack);
  if (thread == nullptr) thread = ThreadRecords(vm).os_thread_of(record.thread);
  // The thread that reports an error goes on to abort, and the kernel lists that one first.
  if (thread == nullptr && !process.threads.empty() && process.signal &&
      process.signal->number == SIGABRT && process.signal->sender_pid == process.pid) {
    thread = &process.threads.front();
  }
  if (record.signal_frame) return crash_in_handler(process, *record.signal_frame, thread);

  Crash crash{.kind = CrashKind::out_of_memory, .source = record.source, .os_thread = thread};
  if (record.id != ErrorId::internal && record.id != ErrorId::java_heap_exhausted) {
    crash.message = describe_failed_allocation(record);
    return crash;
  }
  if (!record.detail.starts_with("OutOfMemory encountered")) crash.kind = CrashKind::fatal_error;
  if (record.detail.empty()) {
    crash.message = record.message;
  } else if (record.message.empty() || record.message == "fatal error") {
    crash.message = record.detail;
  } else {
    crash.message = fmt::format("{}: {}", record.message, record.detail);
  }
  return crash;
}

/// glibc keeps what it printed before it aborted, such as a failed assertion or a double free.
std::string abort_message(const AddressSpace& memory, const Module& libc) {
  const auto image = elf::LoadedImage::of(memory, libc);
  std::string text;
  Findings costs_only_the_message;
  costs_only_the_message.attempt("the message", [&] {
    const std::optional<Address> variable =
        image ? image->find_export("__abort_msg") : std::nullopt;
    // The text follows its length.
    if (const Address record = variable ? memory.pointer(*variable) : Address()) {
      text = memory.c_string(record + sizeof(std::uint32_t), Limits::kNameBytes);
    }
  });
  text.erase(text.find_last_not_of('\n') + 1);
  return text;
}

/// The process raised SIGABRT itself, and the VM has no record of why.
Crash explain_abort(const Vm& vm, const elf::NativeCode& code, Crash crash) {
  const Process& process = vm.process();
  const elf::NativeStack stack = code.unwind({crash.os_thread->registers});
  // Some other handler than the VM's took a fault and gave up.
  for (const SignalFrame& frame : stack.signal_frames | std::views::reverse) {
    if (dumps_core(frame.signal.number)) return crash_in_handler(process, frame, crash.os_thread);
  }
  const Module* libc = process.module_at(crash.os_thread->registers.pc);
  if (libc == nullptr) return crash;
  crash.message = abort_message(process.memory, *libc);
  const auto caller = std::ranges::find_if(
      stack.frames, [&](const elf::NativeFrame& frame) { return !libc->range.contains(frame.pc); });
  if (crash.message.empty() && caller != stack.frames.end() &&
      vm.libjvm().range.contains(caller->pc)) {
    return {.kind = CrashKind::fatal_error,
            .message = "the VM aborted without a report, as for JNI's FatalError; see its output",
            .os_thread = crash.os_thread};
  }
  return crash;
}

}  // namespace

std::optional<Crash> read_crash(const Vm& vm, Findings& findings) {
  const Process& process = vm.process();
  const elf::NativeCode code(process);
  std::optional<Crash> crash;
  findings.attempt("the VM's record of its error", [&] {
    if (const auto record = read_error_record(vm, code)) crash = crash_by_record(vm, *record);
  });
  if (crash || !process.signal || !dumps_core(process.signal->number)) return crash;

  const OsThread* first = process.threads.empty() ? nullptr : &process.threads.front();
  crash = crash_by_signal(process, *process.signal, first);
  if (crash->os_thread != nullptr && process.signal->number == SIGABRT) {
    return explain_abort(vm, code, *crash);
  }
  return crash;
}

}  // namespace vmcore::hotspot
