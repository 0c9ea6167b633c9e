#include "native_image/heap/activity.hpp"

#include <algorithm>

#include "native_image/heap/spaces.hpp"
#include "native_image/threads/stack_walker.hpp"

namespace vmcore::native_image {
namespace {

constexpr std::string_view kHeapPackage = "com.oracle.svm.core.genscavenge.";

std::vector<Method> methods_of_heap_in(const CodeInfo& code, const PhysicalFrame& frame) {
  std::vector<RecordedFrame> recorded = code.record_of(frame.entry).frames;
  if (const auto around = recorded.empty() ? code.method_around(frame.pc) : std::nullopt)
    recorded.push_back(*around);
  std::vector<Method> methods;
  for (const RecordedFrame& each : recorded) {
    Method method = code.method_of(each);
    if (!method.class_name.starts_with(kHeapPackage)) continue;
    method.class_name.erase(0, kHeapPackage.size());
    methods.push_back(std::move(method));
  }
  return methods;
}

void note_collector(const Method& method, std::optional<GcState>& state) {
  if (!method.class_name.starts_with("GCImpl")) return;
  if (method.name == "operate" && !state) state = GcState();
  if (method.name.ends_with("canFromRoots")) state = {GcKind::full, GcPhase::evacuate};
  if (method.name.ends_with("canFromDirtyRoots")) state = {GcKind::young, GcPhase::evacuate};
}

bool moves_chunks(const Method& method) {
  return method.name == "promoteAlignedHeapChunk" || method.name == "promoteUnalignedHeapChunk" ||
         method.name == "retireTlabToEden" || method.name == "retireChunksToEden";
}

void note_thread(const Vm& vm, const IsolateThread& thread, HeapActivity& activity) {
  const WalkedStack stack = walk_stack(vm, thread);
  Address end_of_allocator;
  for (const PhysicalFrame& frame : stack.frames) {
    for (const Method& method : methods_of_heap_in(vm.code(), frame)) {
      note_collector(method, activity.collection);
      activity.is_moving_chunks |= moves_chunks(method);
      if (method.name.starts_with("slowPathNew")) end_of_allocator = frame.extent.end;
    }
  }
  if (!end_of_allocator || !stack.registers || activity.collection) return;
  for (const std::uint64_t word : stack.registers->general)
    activity.allocators_words.emplace_back(word);
  for (Address slot = stack.frames.front().extent.begin; slot < end_of_allocator; slot += kWord)
    activity.allocators_words.push_back(vm.memory().pointer(slot));
}

/// It marks and then moves objects in place, which leaves nothing that could be followed.
bool compacts_old_generation(const Vm& vm) {
  return std::ranges::any_of(vm.classes(), [&](const JavaClass& each) {
    return each.name.ends_with(".CompactingOldGeneration") &&
           vm.hubs().layout_of(each).has_objects();
  });
}

}  // namespace

HeapActivity find_heap_activity(const Vm& vm) {
  HeapActivity activity;
  std::optional<GcState>& state = activity.collection;
  Findings left_to_others;
  left_to_others.attempt("the threads", [&] {
    for (const IsolateThread& thread : vm.thread_list().threads()) {
      if (thread.is_running)
        left_to_others.attempt("a stack", [&] { note_thread(vm, thread, activity); });
    }
  });
  if (state && state->kind == GcKind::full && compacts_old_generation(vm)) state = GcState();
  left_to_others.attempt("the spaces", [&] {
    for (const Space& space : read_spaces(vm)) {
      if (!state && space.is_to_space && space.aligned.first && space.aligned.last)
        state = {GcKind::unknown, GcPhase::evacuate};
    }
  });
  return activity;
}

}  // namespace vmcore::native_image
