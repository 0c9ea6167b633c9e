#pragma once

#include <vector>

#include "vmcore/elf/native_code.hpp"

namespace vmcore::hotspot {

using elf::SignalFrame;

/// The signal handlers that `thread` is in, innermost first; the last one interrupted the thread's
/// own work. They are found by unwinding, so what a handled fault left on the stack is not among
/// them. Needs no symbols. Keep one `code` for all threads: it holds the unwind rules once read.
inline std::vector<SignalFrame> signal_frames(const elf::NativeCode& code, const OsThread& thread) {
  return code.unwind({thread.registers}).signal_frames;
}

}  // namespace vmcore::hotspot
