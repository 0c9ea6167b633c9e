#pragma once

#include <optional>
#include <string>

#include "vmcore/memory/process.hpp"

namespace vmcore {

enum class CrashKind { signal, out_of_memory, fatal_error, killed };

/// Why the process ended, as the VM and the kernel recorded it.
struct Crash {
  CrashKind kind = CrashKind::signal;
  std::optional<Signal> signal;        ///< the original one, not the error handler's SIGABRT
  std::optional<Registers> registers;  ///< at that signal
  std::string message;
  const OsThread* os_thread = nullptr;  ///< the thread that failed
};

}  // namespace vmcore
