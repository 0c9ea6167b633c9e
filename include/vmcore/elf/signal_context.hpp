#pragma once

#include <optional>

#include "vmcore/memory/access.hpp"
#include "vmcore/memory/process.hpp"

namespace vmcore::elf {

/// What the kernel saves on a thread's stack before it runs a signal handler.
struct SignalFrame {
  Address context;  ///< of the ucontext_t
  Signal signal;
  Registers registers;    ///< of the interrupted code
  Bytes float_registers;  ///< as in OsThread; may be empty
  /// Unknown unless the signal is for a page fault.
  std::optional<MemoryAccess> access;
};

/// Nothing unless `context` holds a ucontext_t as the kernel lays it out. Its handler may have
/// returned long ago: only unwinding tells that.
std::optional<SignalFrame> read_signal_frame(const AddressSpace& memory, Address context);

}  // namespace vmcore::elf
