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

class StackMixer {
 public:
  /// `names` is null where no back end knows the VM's own.
  StackMixer(const Process& process, const NativeNames* names, const std::optional<Crash>& crash,
             Findings& findings)
      : process_(process), names_(names), code_(process), crash_(crash), findings_(findings) {}

  void mix_all(NativeFramesFor scope, std::vector<JavaThread>& threads) {
    const auto is_chosen = [&](const JavaThread& thread) {
      return !thread.is_virtual &&
             (scope == NativeFramesFor::all_threads || is_crashed(thread, crash_));
    };
    std::unordered_set<const OsThread*> listed;
    for (JavaThread& thread : threads) {
      listed.insert(thread.os_thread);
      if (is_chosen(thread)) mix(thread);
    }
    for (const OsThread& os_thread : process_.threads) {
      JavaThread other;
      other.tid = os_thread.tid;
      other.os_thread = &os_thread;
      if (listed.contains(&os_thread) || !is_chosen(other)) continue;
      mix(other);
      other.name = name_other_thread(other);
      threads.push_back(std::move(other));
    }
  }

 private:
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

  std::string name_other_thread(const JavaThread& thread) const {
    std::string name;
    Findings costs_only_the_name;
    costs_only_the_name.attempt("a thread's name", [&] {
      if (names_ != nullptr) name = names_->vm_thread_name(*thread.os_thread);
    });
    if (name.empty() && thread.tid == process_.pid) name = process_.name;
    for (const Frame& frame : thread.frames) {
      if (name.empty() && names_ != nullptr) name = names_->thread_that_runs(frame);
    }
    return name.empty() ? fmt::format("native thread {}", thread.tid) : name;
  }

  void drop_error_reporting(std::vector<Frame>& frames) const {
    const auto reports_error = [&](const Frame& frame) {
      return frame.symbol == "abort" || (names_ != nullptr && names_->reports_error(frame));
    };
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
    findings_.add({FindingKind::broken_native_stack,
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

  const Process& process_;
  const NativeNames* names_;
  elf::NativeCode code_;
  const std::optional<Crash>& crash_;
  Findings& findings_;
  std::map<std::pair<Address, bool>, elf::CodeLocation> locations_;
};

}  // namespace

bool is_crashed(const JavaThread& thread, const std::optional<Crash>& crash) {
  return crash && crash->os_thread != nullptr && thread.os_thread == crash->os_thread;
}

void add_native_frames(const Runtime& runtime, const std::optional<Crash>& crash,
                       NativeFramesFor scope, std::vector<JavaThread>& threads,
                       Findings& findings) {
  const NativeNames* names = runtime.has(Part::native_names) ? &runtime.native_names() : nullptr;
  StackMixer(runtime.process(), names, crash, findings).mix_all(scope, threads);
}

std::vector<JavaThread> native_threads(const Process& process, const std::optional<Crash>& crash,
                                       NativeFramesFor scope, Findings& findings) {
  std::vector<JavaThread> threads;
  StackMixer(process, nullptr, crash, findings).mix_all(scope, threads);
  return threads;
}

}  // namespace vmcore
