#include "native_image/threads/stack_walker.hpp"

#include <csignal>

#include "vmcore/base/stack_limits.hpp"
#include "vmcore/cpu/cpu.hpp"

namespace vmcore::native_image {
namespace {

/// Java frames up to one that C code called.
using Run = std::vector<PhysicalFrame>;

/// Where Java code left for C code.
struct Anchor {
  Address pc;
  Address sp;
  Address previous;
};

/// The image has no tables for a frame of such code.
class RunTimeCode : public CorruptData {
 public:
  explicit RunTimeCode(Address pc)
      : CorruptData(pc, fmt::format("it goes on at {}, in code compiled at run time", pc)) {}
};

class StackWalker {
 public:
  StackWalker(const Vm& vm, const IsolateThread& thread)
      : vm_(vm), code_(vm.code()), cpu_(*vm.process().cpu), thread_(thread) {}

  WalkedStack walk() const {
    WalkedStack stack;
    try {
      const std::optional<SignalFrame> fault = find_fault();
      if (fault || (thread_.os_thread != nullptr && (thread_.is_running || is_in_java_code()))) {
        stack.registers = fault ? fault->registers : thread_.os_thread->registers;
        // The handler says that its thread runs Java code, whatever it had been doing.
        stack.frames = top_run(*stack.registers, !fault || !thread_.last_anchor);
        if (stack.frames.empty() && !thread_.last_anchor)
          throw CorruptData(stack.registers->sp, "its newest Java frame is not found");
        if (!stack.frames.empty() && !stack.frames.back().entry.is_called_from_c) {
          const Address sp = stack.frames.back().extent.end;
          add_callers(return_address_below(sp), sp, stack.frames);
        }
        add_native_caller(stack);
      }
      for (Address next = thread_.last_anchor; next;) {
        const Anchor anchor = read_anchor(next);
        if (anchor.previous && anchor.previous <= next)
          throw CorruptData(next, fmt::format("the frame anchor at {} has no valid link", next));
        next = anchor.previous;
        // A running thread sets up an anchor before it leaves, and takes it down when it is back.
        if (!stack.frames.empty() && anchor.sp < stack.frames.back().extent.end) continue;
        add_callers(anchor.pc, anchor.sp, stack.frames);
        add_native_caller(stack);
      }
      if (thread_.is_running && thread_.os_thread == nullptr) {
        stack.broken_because = "it was running, and the core has no registers for its stack";
        stack.is_cut_off = true;
      }
    } catch (const CorruptData& damage) {
      stack.broken_because = damage.what();
      stack.is_cut_off = dynamic_cast<const MissingMemory*>(&damage) != nullptr;
      stack.is_sound = dynamic_cast<const RunTimeCode*>(&damage) != nullptr;
    }
    return stack;
  }

  /// The kernel has saved the interrupted state just above the handler's frame.
  std::optional<SignalFrame> find_fault() const {
    if (!thread_.is_running || thread_.os_thread == nullptr) return std::nullopt;
    const std::optional<SignalFrame> frame =
        signal_frame_above(top_run(thread_.os_thread->registers, true));
    const bool is_fault =
        frame && (frame->signal.number == SIGSEGV || frame->signal.number == SIGBUS);
    return is_fault ? frame : std::nullopt;
  }

 private:
  bool is_in_java_code() const { return code_.range().contains(thread_.os_thread->registers.pc); }

  bool is_run_time_code(Address pc) const {
    const Segment* segment = vm_.memory().segment_at(pc);
    return segment != nullptr && segment->executable && vm_.process().module_at(pc) == nullptr;
  }

  Address return_address_below(Address sp) const {
    return cpu_.code_address(vm_.memory().pointer(sp - kWord));
  }

  std::optional<SignalFrame> signal_frame_above(const Run& run) const {
    if (run.empty()) return std::nullopt;
    return cpu_.read_signal_frame(vm_.memory(), run.back().extent.end + cpu_.signal_context_offset);
  }

  void add_native_caller(WalkedStack& stack) const {
    if (stack.frames.empty()) return;
    const Address sp = stack.frames.back().extent.end;
    stack.native_callers.push_back(
        cpu_.moved_to({.cpu = &cpu_}, return_address_below(sp), sp, Address()));
  }

  /// Newer VMs have another word first.
  Anchor read_anchor(Address address) const {
    for (const Address start : {address, address + kWord}) {
      const auto anchor = vm_.memory().read<Anchor>(start);
      if ((code_.range().contains(anchor.pc) || is_run_time_code(anchor.pc)) &&
          anchor.sp <= address && thread_.stack.contains(anchor.sp))
        return anchor;
    }
    throw CorruptData(address, fmt::format("the frame anchor at {} is not valid", address));
  }

  void add_callers(Address pc, Address sp, Run& frames) const {
    for (;; pc = return_address_below(sp)) {
      const std::optional<CodeEntry> site = code_.call_site_at(pc);
      if (!site && is_run_time_code(pc)) throw RunTimeCode(pc);
      if (!site || site->frame_bytes == 0 || sp + site->frame_bytes > thread_.stack.end) {
        throw CorruptData(sp - kWord,
                          fmt::format("the return address at {} is {}, which follows no "
                                      "call in Java code",
                                      sp - kWord, pc));
      }
      if (frames.size() == StackLimits::kFrames)
        throw CorruptData(sp, fmt::format("it has over {} frames", StackLimits::kFrames));
      frames.push_back({pc, {sp, sp + site->frame_bytes}, *site});
      sp += site->frame_bytes;
      if (site->is_called_from_c) return;
    }
  }

  /// Empty unless those frames lead to one that C code called.
  Run try_callers(Address pc, Address sp, Run frames = {}) const {
    if (!code_.range().contains(pc)) return {};
    return Findings().attempt("a guess", [&] { add_callers(pc, sp, frames); }) ? frames : Run();
  }

  Run top_run(const Registers& registers, bool may_search) const {
    if (code_.range().contains(registers.pc)) return run_from_java_code(registers);
    Run run;
    Findings().attempt("a leaf", [&] {
      const Registers caller = cpu_.caller_of_leaf(vm_.memory(), registers);
      run = try_callers(caller.pc, caller.sp);
    });
    return run.empty() && may_search ? search_above(registers.sp) : run;
  }

  /// At the start and the end of a method its frame is not there, or holds only the frame pointer.
  Run run_from_java_code(const Registers& registers) const {
    constexpr std::uint64_t kFrameAlignment = 16;
    const std::optional<CodeEntry> site = code_.call_site_at(registers.pc);
    const CodeEntry entry = site.value_or(code_.entry_at(registers.pc));
    const bool is_at_start =
        entry.starts_method && code_.range().begin + entry.offset == registers.pc;
    const auto above = [&](std::uint64_t bytes) {
      return std::pair(return_address_below(registers.sp + bytes), registers.sp + bytes);
    };
    const Registers of_leaf = cpu_.caller_of_leaf(vm_.memory(), registers);
    std::vector callers{std::pair(of_leaf.pc, of_leaf.sp), above(kFrameAlignment)};
    if (!is_at_start && registers.sp.value() % kFrameAlignment == 0 && entry.frame_bytes != 0)
      callers.insert(callers.begin(), above(entry.frame_bytes));
    for (const auto& [pc, sp] : callers) {
      Run top{{registers.pc,
               {registers.sp, sp},
               entry,
               site && sp - registers.sp == entry.frame_bytes}};
      if (entry.is_called_from_c) return top;
      if (Run run = try_callers(pc, sp, top); !run.empty()) return run;
    }
    // Its callers are damaged, and walk() finds out where.
    return {{registers.pc, {registers.sp, callers.front().second}, entry, false}};
  }

  /// For C code that was called without an anchor. What calls that are over have left behind ends
  /// lower on the stack than the true frames do.
  Run search_above(Address sp) const {
    Address limit = std::min(thread_.stack.end, sp + StackLimits::kScannedWords * kWord);
    if (thread_.last_anchor > sp) limit = std::min(limit, thread_.last_anchor);
    Run best;
    std::uint64_t guesses = 0;
    for (Address slot = sp; slot < limit && guesses < StackLimits::kTopFrameGuesses;
         slot += kWord) {
      const Address pc = cpu_.code_address(Address(vm_.image().word(slot)));
      if (!code_.range().contains(pc) || (!best.empty() && slot < best.back().extent.end)) continue;
      ++guesses;
      Run run = try_callers(pc, slot + kWord);
      if (run.empty()) continue;
      best = std::move(run);
      best.front().is_guessed = true;
      for (PhysicalFrame& frame : best) frame.may_be_stale = true;
      if (signal_frame_above(best)) break;
    }
    return best;
  }

  const Vm& vm_;
  const CodeInfo& code_;
  const Cpu& cpu_;
  const IsolateThread& thread_;
};

}  // namespace

WalkedStack walk_stack(const Vm& vm, const IsolateThread& thread) {
  return StackWalker(vm, thread).walk();
}

std::optional<SignalFrame> find_handled_fault(const Vm& vm, const IsolateThread& thread) {
  std::optional<SignalFrame> fault;
  Findings().attempt("its stack", [&] { fault = StackWalker(vm, thread).find_fault(); });
  return fault;
}

}  // namespace vmcore::native_image
