#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>

#include "vmcore/memory/access.hpp"
#include "vmcore/memory/process.hpp"

namespace vmcore {

enum class CrashKind {
  signal,         ///< a fault, or a signal that the process raised itself, as abort() does
  out_of_memory,  ///< of the Java heap, of another of the VM's areas, or of native memory
  fatal_error,    ///< the VM gave up
  killed,         ///< another process sent the signal
};

std::string_view name_of(CrashKind kind);

/// A back end starts a Crash's message with this for an OutOfMemoryError, whose own text follows.
inline constexpr std::string_view kJavaOutOfMemory = "OutOfMemory encountered: ";

/// Why the process ended, as the VM and the kernel recorded it.
struct Crash {
  CrashKind kind = CrashKind::signal;
  std::optional<Signal> signal;        ///< the original one, not the error handler's SIGABRT
  std::optional<Registers> registers;  ///< at that signal
  std::optional<MemoryAccess> access;  ///< known for a page fault that a handler saw
  std::string message;
  std::string source;  ///< "file:line" in the VM's own code that raised the error
  /// The thread that failed. Null after a kill: the kernel gives the signal to any thread.
  const OsThread* os_thread = nullptr;
  /// Whether the VM's own error handler saw it.
  bool is_reported_by_vm = false;
  /// Code in a signal handler that took the fault first, and then raised a signal itself.
  Address first_handler;
  /// Those of `registers` that were cleared so that the crash can be shared.
  std::bitset<std::tuple_size_v<decltype(Registers::general)>> masked_registers;

  /// Nothing unless the signal is for an access to an address that the kernel knows.
  std::optional<Address> fault_address() const;
};

}  // namespace vmcore
