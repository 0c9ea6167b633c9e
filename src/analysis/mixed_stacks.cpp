#include "vmcore/analysis/mixed_stacks.hpp"

#include <algorithm>
#include <csignal>
#include <map>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "vmcore/elf/native_code.hpp"

namespace vmcore {
namespace {

bool reports_error(const Frame& frame) {
  constexpr std::array<std::string_view, 5> kPrefixes{"os::abort(", "VMError::", "report_fatal(",
                                                      "report_vm_", "report_java_out_of_memory("};
  return frame.symbol == "abort" || std::ranges::any_of(kPrefixes, [&](std::string_view prefix) {
           return frame.symbol.starts_with(prefix);
         });
}

class StackMixer {
 public:
  StackMixer(const Process& process, const std::optional<Crash>& crash, Findings& findings)
      : code_(process), crash_(crash), findings_(findings) {}

  void mix(JavaThread& thread) {
    std::vector<Frame> java = std::exchange(thread.frames, {});
    auto next = java.begin();
    const auto add_run_from = [&](elf::UnwindStart start) {
      if (next != java.end()) start.limit = next->sp;
      add_run(thread, start);
    };
    if (is_crashed(thread, crash_) && crash_->registers) {
      const Registers& registers = *crash_->registers;
      add_run_from({.registers = registers,
                    .is_wild_jump = crash_->fault_address() == registers.pc &&
                                    crash_->signal->number == SIGSEGV});
      if (crash_->signal->code <= 0) drop_error_reporting(thread.frames);
    } else if (thread.os_thread != nullptr) {
      add_run_from({thread.os_thread->registers});
      if (is_crashed(thread, crash_)) drop_error_reporting(thread.frames);
    }
    for (const Registers& caller : thread.native_callers) {
      while (next != java.end() && next->sp < caller.sp)
        thread.frames.push_back(std::move(*next++));
      add_run_from({.registers = caller, .is_return = true});
    }
    std::move(next, java.end(), std::back_inserter(thread.frames));
  }

 private:
  static void drop_error_reporting(std::vector<Frame>& frames) {
    const auto last = std::ranges::find_if(frames | std::views::reverse, reports_error).base();
    if (last != frames.end()) frames.erase(frames.begin(), last);
  }

  void add_run(JavaThread& thread, const elf::UnwindStart& start) {
    const elf::NativeStack stack = code_.unwind(start);
    for (const elf::NativeFrame& native : stack.frames) {
      const elf::CodeLocation& location = locate(native);
      Frame& frame = thread.frames.emplace_back();
      frame.kind = FrameKind::native;
      frame.pc = native.pc;
      frame.sp = native.sp;
      frame.approximate = native.approximate;
      frame.symbol = location.symbol;
      frame.symbol_offset = location.symbol_offset;
      frame.module = location.module;
      frame.module_offset = location.module_offset;
    }
    if (stack.broken_because.empty()) return;
    findings_.add({"broken_native_stack",
                   stack.lacked_rules ? Severity::note : Severity::inconclusive, start.registers.sp,
                   fmt::format("native frames of thread {} are missing: {}", thread.tid,
                               stack.broken_because)});
  }

  /// Most threads wait in the same few functions, and demangling is slow.
  const elf::CodeLocation& locate(const elf::NativeFrame& frame) {
    const auto [known, is_new] = locations_.try_emplace({frame.pc, frame.is_return});
    if (is_new) known->second = code_.locate(frame);
    return known->second;
  }

  elf::NativeCode code_;
  const std::optional<Crash>& crash_;
  Findings& findings_;
  std::map<std::pair<Address, bool>, elf::CodeLocation> locations_;
};

std::string name_other_thread(const Runtime& runtime, const JavaThread& thread) {
  std::string name;
  Findings costs_only_the_name;
  costs_only_the_name.attempt("a thread's name",
                              [&] { name = runtime.vm_thread_name(*thread.os_thread); });
  if (!name.empty()) return name;
  const Process& process = runtime.process();
  if (thread.tid == process.pid && !process.name.empty()) return process.name;
  // The VM has this name in its code alone.
  const auto is_watcher = [](const Frame& frame) { return frame.symbol == "WatcherThread::run()"; };
  if (std::ranges::any_of(thread.frames, is_watcher)) return "VM Periodic Task Thread";
  return fmt::format("native thread {}", thread.tid);
}

}  // namespace

bool is_crashed(const JavaThread& thread, const std::optional<Crash>& crash) {
  return crash && crash->os_thread != nullptr && thread.os_thread == crash->os_thread;
}

void add_native_frames(const Runtime& runtime, const std::optional<Crash>& crash,
                       NativeFramesFor scope, std::vector<JavaThread>& threads,
                       Findings& findings) {
  StackMixer mixer(runtime.process(), crash, findings);
  const auto is_chosen = [&](const JavaThread& thread) {
    return !thread.is_virtual &&
           (scope == NativeFramesFor::all_threads || is_crashed(thread, crash));
  };
  std::unordered_set<const OsThread*> listed;
  for (JavaThread& thread : threads) {
    listed.insert(thread.os_thread);
    if (is_chosen(thread)) mixer.mix(thread);
  }
  for (const OsThread& os_thread : runtime.process().threads) {
    JavaThread other;
    other.tid = os_thread.tid;
    other.os_thread = &os_thread;
    if (listed.contains(&os_thread) || !is_chosen(other)) continue;
    mixer.mix(other);
    other.name = name_other_thread(runtime, other);
    threads.push_back(std::move(other));
  }
}

}  // namespace vmcore
