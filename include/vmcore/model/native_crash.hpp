#pragma once

#include "vmcore/elf/native_code.hpp"
#include "vmcore/model/crash.hpp"

namespace vmcore {

/// Why the process ended, as far as the kernel, the stack and the C library tell it without a VM's
/// record. Nothing for a snapshot.
std::optional<Crash> native_crash(const Process& process, const elf::NativeCode& code);

/// If `crash` is a signal that a handler raised after it took a fault, the crash of that fault.
std::optional<Crash> fault_behind_raise(const Process& process, const elf::NativeCode& code,
                                        const Crash& crash);

/// The crash of a thread that is handling the signal of `frame`.
Crash crash_in_handler(const Process& process, const SignalFrame& frame, const OsThread* thread);

}  // namespace vmcore
