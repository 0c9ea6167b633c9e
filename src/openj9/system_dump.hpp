#pragma once

#include "openj9/vm.hpp"
#include "vmcore/model/crash.hpp"

// OpenJ9 writes a system dump by forking. The child has only the thread that asked for it, and
// raises a signal that says nothing of why.
namespace vmcore::openj9 {

enum class DumpReason { fault, abort, exception, assertion, corrupt_cache, request };

struct DumpEvent {
  DumpReason reason = DumpReason::request;
  Address exception;  ///< where the reference to it is
};

/// What the VM was writing a dump for; nothing if it was not, as when the kernel or gdb wrote it.
std::optional<DumpEvent> find_dump_event(const Vm& vm);

/// Gives `process` the ids of the JVM that forked it, and no signal unless one led to the dump.
void undo_fork(const Vm& vm, const DumpEvent* event, Process& process);

std::optional<Crash> read_crash(const Vm& vm, const DumpEvent* event, Findings& findings);

}  // namespace vmcore::openj9
