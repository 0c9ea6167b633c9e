#include "vmcore/model/native_crash.hpp"

#include <algorithm>
#include <csignal>
#include <ranges>

#include "vmcore/base/finding.hpp"
#include "vmcore/elf/disassembler.hpp"
#include "vmcore/elf/loaded_image.hpp"

namespace vmcore {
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

/// A handler without SA_SIGINFO is given no record of its signal, but the CPU's one of the fault.
SignalFrame as_segfault(const AddressSpace& memory, SignalFrame frame, const PageFault& fault) {
  const bool is_mapped = memory.presence(fault.address) != Presence::unmapped;
  frame.signal = {SIGSEGV, is_mapped ? SEGV_ACCERR : SEGV_MAPERR, fault.address};
  frame.access = fault.access;
  return frame;
}

/// Without SA_SIGINFO, the place of that record holds whatever was on the stack.
bool is_told_its_signal(const SignalFrame& frame, int raised) {
  constexpr std::int32_t kMostPids = 1 << 22;
  const Signal& signal = frame.signal;
  if (!dumps_core(signal.number) || (raised != SIGABRT && signal.number != raised)) return false;
  if (signal.code <= 0)
    return signal.code >= SI_TKILL && signal.sender_pid >= 0 && signal.sender_pid <= kMostPids;
  return signal.number != SIGSEGV || !frame.last_page_fault ||
         frame.last_page_fault->address == signal.fault_address;
}

/// Whether the thread's last page fault, which may be an old one, is of the instruction that the
/// signal interrupted.
bool is_at_its_page_fault(const Process& process, const SignalFrame& frame) {
  constexpr std::uint64_t kLargestOffset = 1U << 16;
  const Address touched = frame.last_page_fault->address;
  if (touched == frame.registers.pc) return true;
  const std::optional<Instruction> instruction = elf::Disassembler(process).at(frame.registers.pc);
  if (!instruction) return false;
  if (instruction->data) return instruction->data == touched;
  const std::optional<unsigned> base = process.cpu->base_register_of(*instruction);
  return base &&
         touched.value() - frame.registers.general.at(*base) + kLargestOffset < 2 * kLargestOffset;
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

}  // namespace

Crash crash_in_handler(const Process& process, const SignalFrame& frame, const OsThread* thread) {
  Crash crash = crash_by_signal(process, frame.signal, thread);
  if (crash.kind == CrashKind::signal) {
    crash.registers = frame.registers;
    crash.access = frame.access;
  }
  return crash;
}

std::optional<Crash> fault_behind_raise(const Process& process, const elf::NativeCode& code,
                                        const Crash& crash) {
  if (!crash.registers) return std::nullopt;
  const bool is_raised = crash.signal->code <= 0 || crash.signal->number == SIGABRT;
  const Module* failed_in = process.module_at(crash.registers->pc);
  if (!is_raised && (failed_in == nullptr || failed_in->name() != kJniLibrary)) return std::nullopt;
  const elf::NativeStack stack = code.unwind({*crash.registers});
  if (!is_raised) {
    // The VM's own handler can fail too, as on a small alternate stack.
    const auto below = std::ranges::find_if(stack.frames, &elf::NativeFrame::returns_from_signal);
    if (below == stack.frames.end() || below == stack.frames.begin() ||
        process.module_at(below[-1].pc) != failed_in)
      return std::nullopt;
  }
  const int raised = crash.signal->number;
  auto below_handler = stack.frames.rbegin();
  for (SignalFrame frame : stack.signal_frames | std::views::reverse) {
    below_handler = std::next(std::ranges::find_if(below_handler, stack.frames.rend(),
                                                   &elf::NativeFrame::returns_from_signal));
    if (!is_told_its_signal(frame, raised)) {
      if (raised == SIGFPE) {
        frame.signal = {SIGFPE, FPE_INTDIV, frame.registers.pc};
      } else if (frame.last_page_fault &&
                 (raised == SIGSEGV || is_at_its_page_fault(process, frame))) {
        frame = as_segfault(process.memory, frame, *frame.last_page_fault);
      } else {
        continue;
      }
    }
    Crash fault = crash_in_handler(process, frame, crash.os_thread);
    if (below_handler != stack.frames.rend()) fault.first_handler = below_handler->pc - 1;
    return fault;
  }
  return std::nullopt;
}

std::optional<Crash> native_crash(const Process& process, const elf::NativeCode& code) {
  if (!process.signal || !dumps_core(process.signal->number)) return std::nullopt;
  const OsThread* first = process.threads.empty() ? nullptr : &process.threads.front();
  Crash crash = crash_by_signal(process, *process.signal, first);
  const bool is_abort = process.signal->number == SIGABRT;
  if (crash.os_thread == nullptr) return crash;
  if (std::optional<Crash> fault = fault_behind_raise(process, code, crash)) return fault;
  const Module* libc = process.module_at(first->registers.pc);
  if (is_abort && libc != nullptr) crash.message = abort_message(process.memory, *libc);
  return crash;
}

}  // namespace vmcore
