#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

struct ThreadRecord {
  StructPtr thread;  ///< the J9VMThread
  std::int32_t tid = 0;
  const OsThread* os_thread = nullptr;  ///< a system dump has only the one that wrote it
  std::int64_t vm_state = 0;
  bool is_collecting = false;
  /// It was in Java or VM code, so that its record of its stack may be out of date.
  bool is_running = false;
};

/// What damage leaves of the VM's ring of threads, with a finding in the VM's.
std::vector<ThreadRecord> read_thread_list(const Vm& vm);

/// Whether one thread had stopped all others, for a collection or a dump.
bool are_threads_stopped(const Vm& vm);

}  // namespace vmcore::openj9
