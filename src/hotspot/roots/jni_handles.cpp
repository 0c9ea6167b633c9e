#include "hotspot/roots/jni_handles.hpp"

#include "hotspot/frames/stack_references.hpp"
#include "hotspot/objects/references.hpp"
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
  const StackReferences of_any_thread(vm);
  for (const ThreadRecord& record : vm.thread_list()) {
    // A thread that runs Java or VM code may be between raising a block's top and filling the slot.
    if (record.in_java || record.in_vm) continue;
    findings.attempt(fmt::format("the JNI local references of thread {}", record.tid), [&] {
      const StackReferences references = of_any_thread.of_thread(record.thread);
      lists.jni_locals(record.thread, [&](Address slot) {
        if (const Address referent = references.from_wide(vm.memory().read<std::uint64_t>(slot)))
          handles.push_back({"JNI local", slot, referent});
      });
    });
  }
  return handles;
}

}  // namespace vmcore::hotspot
