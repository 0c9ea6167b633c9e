#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/elf/native_code.hpp"

namespace vmcore::hotspot {

enum class ErrorId : std::uint32_t {
  // Below these, an id is the number of a signal.
  internal = 0xe0000000,
  malloc_failed,
  mmap_failed,
  mprotect_failed,
  java_heap_exhausted,
  compiler_arena_limit,
};

/// What HotSpot's VMError holds about the first fatal error: the head of an hs_err log.
struct ErrorRecord {
  ErrorId id{};
  std::optional<SignalFrame> signal_frame;
  std::string message;
  std::string detail;
  std::string source;      ///< "file:line"
  std::uint64_t size = 0;  ///< of the allocation that failed
  Address thread;          ///< the VM's record of it; null for a thread that it does not know
  Address on_stack;        ///< some address on the failing thread's stack; may be null
};

/// Nothing if the VM has not begun to report an error.
std::optional<ErrorRecord> read_error_record(const Vm& vm, const elf::NativeCode& code);

/// The thread on whose stack `address` is, at or above its sp; null if there is none.
const OsThread* thread_with_stack_at(const Process& process, Address address);

}  // namespace vmcore::hotspot
