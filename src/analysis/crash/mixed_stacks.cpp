#include "vmcore/analysis/mixed_stacks.hpp"

#include <algorithm>
#include <csignal>
#include <map>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "analysis/crash/native_calls.hpp"
#include "analysis/crash/probe.hpp"
#include "vmcore/analysis/crash_scene.hpp"
#include "vmcore/elf/native_code.hpp"
#include "vmcore/model/parts/code_reader.hpp"

namespace vmcore {
namespace {

class StackMixer {
 public:
  /// `runtime` is null where no back end knows the VM.
  StackMixer(const Process& process, const Runtime* runtime, const std::optional<Crash>& crash,
             Findings& findings)
      : process_(process),
        runtime_(runtime),
        names_(runtime != nullptr && runtime->has(Part::native_names) ? &runtime->native_names()
                                                                      : nullptr),
        code_(process),
        namer_(process, code_),
        crash_(crash),
        findings_(findings) {}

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
  using Located = std::pair<elf::CodeLocation, std::vector<elf::SourceFrame>>;
  using JavaFrame = std::vector<Frame>::iterator;

  /// Adds the native frames that are newer than `next`, and moves that past frames they disprove.
  void add_run_below(JavaFrame& next, JavaFrame end, JavaThread& thread, elf::UnwindStart start) {
    // Java code that was compiled ahead of time lies in a module too.
    if (next != end && next->pc == start.registers.pc && next->sp == start.registers.sp &&
        process_.module_at(next->pc) != nullptr)
      return;
    // Unwind rules are trusted over a Java frame that was only guessed, and may be a stale one.
    const auto sure = is_crashed(thread, crash_)
                          ? std::ranges::find(next, end, false, &Frame::approximate)
                          : next;
    if (next != end) start.limit = (sure != end ? sure : next)->sp;
    if (start.is_return || add_stub(thread, start)) add_run(thread, start);
    if (thread.frames.empty() || sure == end || start.is_return) return;
    const Frame& last = thread.frames.back();
    const bool is_exact = !last.native().module.empty() && !last.approximate && !last.signal;
    while (is_exact && next != sure && next->sp < last.sp) ++next;
  }

  void mix(JavaThread& thread) {
    std::vector<Frame> java = std::exchange(thread.frames, {});
    auto next = java.begin();
    const auto add_run_from = [&](const elf::UnwindStart& start) {
      add_run_below(next, java.end(), thread, start);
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

  /// Names a stub that the thread is in, and moves `start` to a library that called it. Returns
  /// whether there are native frames to unwind.
  bool add_stub(JavaThread& thread, elf::UnwindStart& start) {
    const Registers registers = start.registers;
    if (runtime_ == nullptr || !runtime_->has(Part::code) ||
        process_.module_at(registers.pc) != nullptr)
      return true;
    std::optional<GeneratedCode> stub;
    probe(findings_, "a stub's name", [&] {
      if (!generated_code_) generated_code_ = runtime_->code_reader();
      stub = generated_code_->code_at(registers.pc);
    });
    if (!stub || stub->kind != CodeKind::stub) return true;
    thread.frames.push_back(native_frame_at(
        {.symbol = stub->name, .symbol_offset = registers.pc - stub->instructions.begin},
        {registers.pc, registers.sp}));
    // It has no frame, as JNI's fast accessors, or just a saved frame pointer.
    const Cpu& cpu = *process_.cpu;
    const AddressSpace& memory = process_.memory;
    const auto word = [&](Address at) { return memory.try_read<Address>(at).value_or(Address()); };
    std::vector<Registers> callers;
    if (memory.try_read<Address>(registers.sp))
      callers.push_back(cpu.caller_of_leaf(memory, registers));
    if (registers.fp >= registers.sp && registers.fp < start.limit) {
      callers.push_back(cpu.moved_to(registers, cpu.code_address(word(registers.fp + kWord)),
                                     registers.fp + 2 * kWord, word(registers.fp)));
    }
    for (const Registers& caller : callers) {
      if (process_.module_at(caller.pc) == nullptr || !cpu.follows_call(memory, caller.pc))
        continue;
      start = {.registers = caller, .is_return = true, .limit = start.limit};
      return true;
    }
    return false;
  }

  std::string name_other_thread(const JavaThread& thread) {
    std::string name;
    Findings costs_only_the_name;
    costs_only_the_name.attempt("a thread's name", [&] {
      if (names_ != nullptr) name = names_->vm_thread_name(*thread.os_thread);
    });
    for (const Frame& frame : thread.frames) {
      if (name.empty() && names_ != nullptr) name = names_->thread_that_runs(frame);
    }
    if (name.empty() && thread.tid != process_.pid)
      costs_only_the_name.attempt("a thread's name",
                                  [&] { name = namer_.name_of(*thread.os_thread); });
    return name_native_thread(process_, *thread.os_thread, name);
  }

  void drop_error_reporting(std::vector<Frame>& frames) const {
    const auto reports_error = [&](const Frame& frame) {
      return frame.native().symbol == "abort" ||
             (names_ != nullptr && names_->reports_error(frame));
    };
    const auto last = std::ranges::find_if(frames | std::views::reverse, reports_error).base();
    if (last != frames.end()) frames.erase(frames.begin(), last);
  }

  void add_run(JavaThread& thread, const elf::UnwindStart& start) {
    const elf::NativeStack stack = code_.unwind(start);
    const bool is_below_java =
        !thread.frames.empty() && thread.frames.back().kind != FrameKind::native;
    auto signal_frame = stack.signal_frames.begin();
    for (const elf::NativeFrame& native : stack.frames) {
      const auto& [location, source] = locate(native, is_below_java);
      if (source.empty()) thread.frames.push_back(native_frame_at(location, native));
      for (const elf::SourceFrame& each : source)
        thread.frames.push_back(native_frame_at(location, native, each));
      if (!native.returns_from_signal) continue;
      const int number = signal_frame++->signal.number;
      thread.frames.back().signal = number > 0 && number < NSIG ? number : 0;
    }
    if (!stack.frames.empty() && stack.frames.back().returns_from_signal) {
      elf::UnwindStart interrupted{.registers = stack.signal_frames.back().registers};
      add_stub(thread, interrupted);
    }
    if (stack.broken_because.empty()) return;
    findings_.add({FindingKind::broken_native_stack,
                   stack.lacked_rules ? Severity::note : Severity::inconclusive, start.registers.sp,
                   fmt::format("native frames of thread {} are missing: {}", thread.tid,
                               stack.broken_because)});
  }

  /// Most threads wait in the same few functions, and demangling is slow.
  const Located& locate(const elf::NativeFrame& frame, bool is_below_java) {
    const auto [known, is_new] = locations_.try_emplace({frame.pc, frame.is_return, is_below_java});
    auto& [location, source] = known->second;
    if (!is_new) return known->second;
    location = code_.locate(frame);
    // Unpacking the DWARF of these two takes long, and nearly every stack ends in them.
    const Frame named = native_frame_at(location, frame);
    if (plumbing_of(named) != "libc" && !(is_below_java && module_name(named) == kJniLibrary))
      source = code_.source_of(frame);
    return known->second;
  }

  const Process& process_;
  const Runtime* runtime_;
  const NativeNames* names_;
  elf::NativeCode code_;
  ThreadNamer namer_;
  std::unique_ptr<CodeReader> generated_code_;
  const std::optional<Crash>& crash_;
  Findings& findings_;
  std::map<std::tuple<Address, bool, bool>, Located> locations_;
};

}  // namespace

bool is_crashed(const JavaThread& thread, const std::optional<Crash>& crash) {
  return crash && crash->os_thread != nullptr && thread.os_thread == crash->os_thread;
}

void add_native_frames(const Runtime& runtime, const std::optional<Crash>& crash,
                       NativeFramesFor scope, std::vector<JavaThread>& threads,
                       Findings& findings) {
  StackMixer(runtime.process(), &runtime, crash, findings).mix_all(scope, threads);
}

std::vector<JavaThread> native_threads(const Process& process, const std::optional<Crash>& crash,
                                       NativeFramesFor scope, Findings& findings) {
  std::vector<JavaThread> threads;
  StackMixer(process, nullptr, crash, findings).mix_all(scope, threads);
  return threads;
}

}  // namespace vmcore
