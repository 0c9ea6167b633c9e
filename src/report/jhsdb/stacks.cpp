#include <algorithm>
#include <utility>

#include "report/jhsdb/spelling.hpp"
#include "vmcore/model/source_name.hpp"
#include "vmcore/report/jhsdb.hpp"
#include "vmcore/report/thread_lines.hpp"

namespace vmcore::report::jhsdb {
namespace {

void write_one_deadlock(Sheet& text, const ThreadDump& dump, const Deadlock& deadlock) {
  text.line("Found one Java-level deadlock:");
  text.line("=============================");
  for (std::size_t i = 0; i < deadlock.threads.size(); ++i) {
    const JavaThread& thread = dump.threads[deadlock.threads[i]];
    const LockWait wait = thread.waiting_for.value_or(LockWait());
    const std::string type = internal_name(wait.type.java_class);
    const bool is_parked = wait.kind == WaitKind::park;
    if (i == 0) text.blank();
    text.line("\"{}\":", deadlock.names[i]);
    if (thread.awaited->kind > AwaitedKind::exclusive_lock) {
      text.line("  waiting for {},", thread.awaited->description);
    } else if (is_parked) {
      text.line(" waiting for ownable synchronizer {}, (a {}),", padded(wait.object), type);
    } else {
      text.line("  waiting to lock Monitor@{} (Object@{}, a {}),", padded(wait.monitor),
                padded(wait.object), type);
    }
    text.line("{}which is held by \"{}\"", is_parked ? " " : "  ",
              deadlock.names[(i + 1) % deadlock.names.size()]);
  }
  text.blank();
}

void write_deadlock_detection(Sheet& text, const ThreadDump& dump) {
  const std::size_t count = dump.deadlocks.size();
  text.line("Deadlock Detection:");
  text.blank();
  for (const Deadlock& deadlock : dump.deadlocks) write_one_deadlock(text, dump, deadlock);
  count == 0 ? text.line("No deadlocks found.")
             : text.line("Found a total of {} deadlock{}.", count, count == 1 ? "" : "s");
  text.blank();
}

void write_locks(Sheet& text, const Frame& frame, const LockWait* wait) {
  if (wait != nullptr && wait->kind == WaitKind::park) {
    text.tabbed_line("- parking to wait for <{}> (a {})", padded(wait->object),
                     internal_name(wait->type.java_class));
    wait = nullptr;
  }
  write_frame_locks(text, frame, wait);
}

std::string method_of(const Frame& frame) {
  const Method& method = frame.method();
  std::vector<std::string> types = parameter_descriptors(method.descriptor);
  Findings costs_only_the_parameters;
  if (!costs_only_the_parameters.attempt("a method", [&] {
        for (std::string& type : types) type = source_name(type_of_descriptor(type));
      }))
    types.clear();
  return fmt::format("{}.{}({})", external_name(method.class_name), method.name,
                     fmt::join(types, ", "));
}

std::string remark_on(const Frame& frame) {
  return fmt::format("({} frame{}{})",
                     frame.kind == FrameKind::compiled ? "Compiled" : "Interpreted",
                     frame.deoptimized ? " [deoptimized]" : "",
                     frame.approximate ? "; information may be imprecise" : "");
}

void write_java_frames(Sheet& text, const JavaThread& thread) {
  const LockWait* wait = thread.waiting_for ? &*thread.waiting_for : nullptr;
  for (const Frame& frame : thread.frames) {
    if (frame.kind == FrameKind::native) continue;
    text.line(" - {} @bci={}{} {}", method_of(frame), frame.bci.value_or(0),
              frame.line ? fmt::format(", line={}", *frame.line) : "", remark_on(frame));
    write_locks(text, frame, std::exchange(wait, nullptr));
  }
}

void write_mixed_frames(Sheet& text, const JavaThread& thread) {
  for (const Frame& frame : thread.frames) {
    std::string place = "????????";
    if (frame.kind != FrameKind::native) {
      place = fmt::format("* {} bci:{}{} {}", method_of(frame), frame.bci.value_or(0),
                          frame.line ? fmt::format(" line:{}", *frame.line) : "", remark_on(frame));
    } else if (!frame.native().symbol.empty()) {
      place = fmt::format("{} + {:#x}", frame.native().symbol, frame.native().symbol_offset);
    } else if (!frame.native().module.empty()) {
      place = fmt::format("{} + {:#x}", frame.native().module, frame.native().module_offset);
    }
    text.cells({padded(frame.pc), place});
  }
}

void write_synchronizers(Sheet& text, const Stacks& stacks, const JavaThread& thread) {
  const auto [first, last] = stacks.synchronizers->equal_range(thread.object);
  std::map<Address, ClassId> owned;
  for (auto each = first; each != last; ++each) owned[each->second.address] = each->second.class_id;
  text.line("Locked ownable synchronizers:");
  if (owned.empty()) text.line("    - None");
  for (const auto& [address, id] : owned)
    text.line("    - <{}>, (a {})", padded(address), internal_name(&(*stacks.classes)[id]));
}

}  // namespace

void write_stacks(Sheet& text, const Stacks& stacks) {
  const bool is_mixed = stacks.dump.options.with_native_frames;
  write_deadlock_detection(text, stacks.dump);
  for (const JavaThread& thread : stacks.dump.threads) {
    const auto state = stacks.vm_states.find(thread.address);
    const bool is_java = state != stacks.vm_states.end();
    if (!is_java && !is_mixed) continue;
    if (is_mixed) text.line("----------------- {} -----------------", thread.tid);
    if (is_java) {
      write_thread_title(text, thread);
      text.line("   JavaThread state: {}", state->second);
    }
    is_mixed ? write_mixed_frames(text, thread) : write_java_frames(text, thread);
    if (!thread.broken_because.empty())
      text.line("Error occurred during stack walking: {}", thread.broken_because);
    if (!is_mixed) text.blank();
    if (is_java && stacks.synchronizers) write_synchronizers(text, stacks, thread);
    if (!is_mixed) text.blank();
  }
}

}  // namespace vmcore::report::jhsdb
