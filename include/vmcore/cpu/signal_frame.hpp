#pragma once

#include <optional>

#include "vmcore/memory/access.hpp"
#include "vmcore/memory/process.hpp"

namespace vmcore {

struct PageFault {
  Address address;
  MemoryAccess access = MemoryAccess::read;
};

/// What the kernel saves on a thread's stack before it runs a signal handler.
struct SignalFrame {
  Address context;        ///< of the ucontext_t
  Signal signal;          ///< whatever the stack held, unless the handler has SA_SIGINFO
  Registers registers;    ///< of the interrupted code
  Bytes float_registers;  ///< as in OsThread; may be empty
  /// Unknown unless the signal is for a page fault.
  std::optional<MemoryAccess> access;
  /// The last one that gave the thread a signal, which need not be this signal.
  std::optional<PageFault> last_page_fault;
};

}  // namespace vmcore
