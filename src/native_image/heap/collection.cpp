#include "native_image/heap/collection.hpp"

#include "native_image/heap/spaces.hpp"
#include "native_image/threads/stack_walker.hpp"

namespace vmcore::native_image {
namespace {

/// The collector is Java code, and runs in a thread that counts as running Java code.
void note_collecting_frames(const Vm& vm, const IsolateThread& thread,
                            std::optional<GcState>& state) {
  for (const PhysicalFrame& frame : walk_stack(vm, thread).frames) {
    for (const RecordedFrame& recorded : vm.code().record_of(frame.entry).frames) {
      const Method method = vm.code().method_of(recorded);
      if (!method.class_name.starts_with("com.oracle.svm.core.genscavenge.GCImpl")) continue;
      if (method.name == "operate" && !state) state = GcState();
      if (method.name.ends_with("canFromRoots")) state = {GcKind::full, GcPhase::evacuate};
      if (method.name.ends_with("canFromDirtyRoots")) state = {GcKind::young, GcPhase::evacuate};
    }
  }
}

}  // namespace

std::optional<GcState> find_collection(const Vm& vm) {
  std::optional<GcState> state;
  Findings left_to_others;
  left_to_others.attempt("the threads", [&] {
    for (const IsolateThread& thread : vm.thread_list().threads()) {
      if (thread.is_running)
        left_to_others.attempt("a stack", [&] { note_collecting_frames(vm, thread, state); });
    }
  });
  left_to_others.attempt("the spaces", [&] {
    for (const Space& space : read_spaces(vm)) {
      if (!state && space.is_to_space && space.aligned.first && space.aligned.last)
        state = {GcKind::unknown, GcPhase::evacuate};
    }
  });
  return state;
}

}  // namespace vmcore::native_image
