#include "hotspot/roots/jni_handles.hpp"

#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/references.hpp"
#include "hotspot/roots/handle_lists.hpp"
#include "hotspot/vm/thread_list.hpp"

namespace vmcore::hotspot {

std::vector<Handle> read_jni_handles(const Vm& vm, Findings& findings) {
  const HandleLists lists(vm);
  std::vector<Handle> handles;
  const auto as = [&](std::string_view kind) {
    return [&, kind](Address slot) {
      if (const Address referent = vm.references().in_root_slot(slot))
        handles.push_back({kind, slot, referent});
    };
  };
  findings.attempt("the JNI global references", [&] { lists.jni_globals(as("JNI global")); });
  findings.attempt("the JNI weak references",
                   [&] { lists.jni_weak_globals(as("JNI weak global")); });
  // A concurrent collector mends a thread's handles only when it next runs.
  if (find_collector(vm).moving != Moving::only_in_pauses) return handles;
  for (const ThreadRecord& record : vm.thread_list()) {
    // A thread that runs Java or VM code may be between raising a block's top and filling the slot.
    if (record.in_java || record.in_vm) continue;
    findings.attempt(fmt::format("the JNI local references of thread {}", record.tid),
                     [&] { lists.jni_locals(record.thread, as("JNI local")); });
  }
  return handles;
}

}  // namespace vmcore::hotspot
