#include "native_image/parts.hpp"
#include "native_image/threads/stack_walker.hpp"
#include "vmcore/model/native_crash.hpp"

namespace vmcore::native_image {

/// The VM's handler is Java code, through which no native unwinder gets.
std::optional<Crash> read_crash(const Vm& vm) {
  std::optional<Crash> crash;
  Findings reported_with_threads;
  reported_with_threads.attempt("the threads", [&] {
    for (const IsolateThread& thread : vm.thread_list().threads()) {
      const std::optional<SignalFrame> fault = find_handled_fault(vm, thread);
      if (!fault) continue;
      crash = crash_in_handler(vm.process(), *fault, thread.os_thread);
      crash->is_reported_by_vm = true;
      return;
    }
  });
  return crash ? crash : native_crash(vm.process(), elf::NativeCode(vm.process()));
}

}  // namespace vmcore::native_image
