#include "hotspot/crash/crash_reader.hpp"

#include <algorithm>
#include <csignal>

#include "hotspot/crash/error_record.hpp"
#include "hotspot/vm/thread_records.hpp"
#include "vmcore/model/native_crash.hpp"

namespace vmcore::hotspot {
namespace {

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
  if (record.id >= ErrorId::malloc_failed && record.id <= ErrorId::mprotect_failed) {
    crash.message = describe_failed_allocation(record);
    return crash;
  }
  if (!record.detail.starts_with(kJavaOutOfMemory)) crash.kind = CrashKind::fatal_error;
  if (record.detail.empty()) {
    crash.message = record.message;
  } else if (record.message.empty() || record.message == "fatal error") {
    crash.message = record.detail;
  } else {
    crash.message = fmt::format("{}: {}", record.message, record.detail);
  }
  return crash;
}

/// Whether the VM itself called abort(), with no record of why and no word from the C library.
bool is_silent_abort(const Vm& vm, const elf::NativeCode& code, const Crash& crash) {
  if (crash.os_thread == nullptr || crash.signal->number != SIGABRT || !crash.message.empty()) {
    return false;
  }
  const Module* libc = vm.process().module_at(crash.registers->pc);
  if (libc == nullptr) return false;
  const elf::NativeStack stack = code.unwind({*crash.registers});
  const auto caller = std::ranges::find_if(
      stack.frames, [&](const elf::NativeFrame& frame) { return !libc->range.contains(frame.pc); });
  return caller != stack.frames.end() && vm.libjvm().range.contains(caller->pc);
}

}  // namespace

std::optional<Crash> read_crash(const Vm& vm, Findings& findings) {
  const Process& process = vm.process();
  const elf::NativeCode& code = vm.native_code();
  std::optional<Crash> crash;
  findings.attempt("the VM's record of its error", [&] {
    if (const auto record = read_error_record(vm, code)) crash = crash_by_record(vm, *record);
  });
  if (crash) {
    // Python's faulthandler, for one, puts the VM's handler back and raises the signal again.
    if (std::optional<Crash> fault = fault_behind_raise(process, code, *crash)) return fault;
    crash->is_reported_by_vm = true;
    return crash;
  }

  crash = native_crash(process, code);
  if (!crash || !is_silent_abort(vm, code, *crash)) return crash;
  return Crash{
      .kind = CrashKind::fatal_error,
      .message = "the VM aborted without a report, as for JNI's FatalError; see its output",
      .os_thread = crash->os_thread};
}

}  // namespace vmcore::hotspot
