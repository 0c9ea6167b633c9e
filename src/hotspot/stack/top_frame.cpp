#include "hotspot/stack/top_frame.hpp"

#include <algorithm>

#include "vmcore/base/stack_limits.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::uint64_t kCallAlignment = 16;

class TopFrameSearch {
 public:
  TopFrameSearch(StackWalker& walker, const ThreadRecord& thread, const Registers& registers)
      : walker_(walker),
        memory_(walker.vm().memory()),
        fields_(walker.vm().capability("running_threads")),
        thread_(thread),
        registers_(registers),
        here_{registers.sp, registers.fp, registers.pc} {}

  bool run() {
    if (walker_.interpreter().contains(here_.pc)) {
      if (in_interpreter()) return true;
    } else if (walker_.code().contains(here_.pc)) {
      if (in_generated_code()) return true;
    } else if (in_leaf_call()) {
      return true;
    }
    if (by_scanning() || (!own_ && owns_complete_frame() && attempt(as_interpreted()))) return true;
    if (own_ && best_.empty()) best_.push_back(*own_);
    mark_newest_approximate(best_);
    return false;
  }

  /// Whether the newest method's caller was not where its frame says, so that some may be missing.
  bool passed_own_frame() const { return passed_own_frame_; }
  PhysicalFrames take_frames() { return std::move(best_); }

 private:
  Address word(Address address) const {
    return memory_.try_read<Address>(address).value_or(Address());
  }
  unsigned code_byte(Address address) const {
    return memory_.try_read<std::uint8_t>(address).value_or(0);
  }
  std::int64_t method_field(const CodeBlob& blob, std::string_view key) const {
    return memory_.try_read<std::int32_t>(blob.address + fields_.member(key).offset).value_or(0);
  }
  Address general(std::size_t number) const { return Address(registers_.general.at(number)); }

  /// The caller, if the return address is on top of the stack.
  FramePosition before_push() const { return {here_.sp + kWord, here_.fp, word(here_.sp)}; }
  /// The caller, if a saved frame pointer is at `link` with the return address above it.
  FramePosition linked(Address link) const {
    return {.sp = link + 2 * kWord, .fp = word(link), .pc = word(link + kWord), .saved_fp = link};
  }
  FramePosition as_interpreted() const { return {here_.sp, here_.fp, walker_.interpreter().begin}; }

  bool owns_complete_frame() const {
    return thread_.stack.contains(here_.fp) &&
           here_.sp <= walker_.interpreted(here_.fp).fixed_end();
  }

  bool in_interpreter() {
    // A frame that is making a call may be far up the stack, past compiled frames.
    const bool is_calling = word(x86_64::word_at(here_.fp, x86_64::kLastSp)) != Address();
    if (owns_complete_frame() && !is_calling && attempt(here_)) {
      use_bytecode_register(best_.front());
      return true;
    }
    const Address r13 = general(x86_64::kR13);
    if (!owns_complete_frame()) {
      FramePosition caller = linked(here_.fp);
      caller.unextended_sp =
          here_.sp == here_.fp ? r13 : word(x86_64::word_at(here_.fp, x86_64::kCallerUnextendedSp));
      if (attempt(caller)) return true;
    }
    return by_registers() || attempt(before_push()) ||
           (owns_complete_frame() && is_near_top() && attempt(here_));
  }

  /// While an interpreted frame is built or taken down, its caller's sp and pc are in registers.
  bool by_registers() {
    const Address r13 = general(x86_64::kR13);
    const Address rbx = general(x86_64::kRbx);
    const Address top = word(here_.sp);
    return attempt({r13, here_.fp, general(x86_64::kRax)}) || attempt({r13, here_.fp, top}) ||
           attempt({r13, here_.fp, word(here_.sp + kWord)}) || attempt({rbx, here_.fp, top}) ||
           attempt({rbx, here_.fp, r13}) || attempt({here_.sp, here_.fp, r13});
  }

  /// Whether no frame could fit between sp and the operand stack of the frame at fp.
  bool is_near_top() const {
    constexpr std::uint64_t kSlack = 2 * kCallAlignment;
    return walker_.interpreted(here_.fp).last_sp() <= here_.sp + kSlack;
  }

  void use_bytecode_register(PhysicalFrame& frame) const {
    const Address pointer = general(x86_64::kR13);
    if (frame.type == FrameType::interpreted && frame.method->bytecodes.contains(pointer)) {
      frame.bci = static_cast<int>(pointer - frame.method->bytecodes.begin);
    }
  }

  bool in_generated_code() {
    constexpr unsigned kPushFp = 0x55;
    constexpr unsigned kPopFp = 0x5d;
    constexpr std::uint32_t kSubtractFromSp = 0xec8348;
    std::optional<PhysicalFrame> own;
    Findings ignored;
    ignored.attempt("the newest frame", [&] { own = walker_.identify(here_); });
    // Java calls keep the stack aligned, so only a frame with nothing pushed leaves it unaligned.
    const bool nothing_pushed = here_.sp.value() % kCallAlignment != 0;
    if (!own || own->method == nullptr) {
      const bool has_size = own && own->blob != nullptr && own->blob->frame_bytes != 0;
      const bool keeps_fp =
          own && own->blob != nullptr && own->blob->name.starts_with("StubRoutines");
      return (keeps_fp && in_leaf_call()) || attempt(before_push()) ||
             (has_size && attempt(here_)) || by_registers() || attempt(linked(here_.sp)) ||
             by_frame_pointers();
    }
    // The second byte of the opcode says only how wide the operand is.
    const std::uint32_t next = memory_.try_read<std::uint32_t>(here_.pc).value_or(0);
    const bool only_fp_pushed =
        code_byte(here_.pc) == kPopFp ||
        (code_byte(here_.pc - 1) == kPushFp && ((next | 0x200) & 0xffffff) == kSubtractFromSp);
    // A method's call to interpreted code passes through a stub at its own end, which has no frame.
    const Address stubs = own->blob->address + method_field(*own->blob, "nmethod::_stub_offset");
    if (here_.pc < stubs) own_ = own;
    if (nothing_pushed && attempt(before_push(), own_)) return true;
    if (only_fp_pushed && attempt(linked(here_.sp), own)) return true;
    return attempt(here_) || attempt(linked(here_.sp), own);
  }

  /// Stubs and the C functions that Java code calls directly mostly keep frame pointers.
  bool in_leaf_call() { return by_frame_pointers() || attempt(before_push()); }

  bool by_frame_pointers() {
    constexpr int kMostLinks = 16;
    Address link = here_.fp;
    for (int i = 0; i < kMostLinks && link >= here_.sp && thread_.stack.contains(link); ++i) {
      const FramePosition caller = linked(link);
      // A compiled caller may have left the pointer of a much older frame in the register.
      if (walker_.code().contains(caller.pc)) return !is_interpreted(link) && attempt(caller);
      link = caller.fp;
    }
    return false;
  }

  bool is_interpreted(Address fp) {
    Findings ignored;
    return ignored.attempt("a frame",
                           [&] { walker_.identify({here_.sp, fp, walker_.interpreter().begin}); });
  }

  bool by_scanning() {
    const Address end = std::min(thread_.stack.end, here_.sp + StackLimits::kScannedWords * kWord);
    for (Address slot = here_.sp; slot < end; slot += kWord) {
      // All above here belongs to the interpreted frame that the register points to.
      if (slot == here_.fp && is_interpreted(slot) && attempt(as_interpreted(), own_)) {
        passed_own_frame_ = own_.has_value();
        return true;
      }
      const Address pc = word(slot);
      if (!walker_.code().contains(pc)) continue;
      if (attempt(linked(slot - kWord), own_) || attempt({slot + kWord, here_.fp, pc}, own_)) {
        passed_own_frame_ = own_ && slot - here_.sp >= own_->blob->frame_bytes + kCallAlignment;
        return true;
      }
    }
    return false;
  }

  /// An old return address can lie just where a frame would have it. The call instruction of the
  /// supposed caller gives that away if it leads to another method, or to the interpreter.
  bool calls_elsewhere(const PhysicalFrame& caller, const PhysicalFrame& callee) {
    constexpr unsigned kCall = 0xe8;
    constexpr std::uint64_t kCallBytes = 5;
    if (caller.type != FrameType::compiled || callee.type != FrameType::compiled ||
        code_byte(caller.pc - kCallBytes) != kCall) {
      return false;
    }
    const Address target = caller.pc + memory_.read<std::int32_t>(caller.pc - sizeof(std::int32_t));
    const CodeBlob* called = walker_.code().find(target);
    if (called == nullptr || called->kind != BlobKind::compiled_method) return false;
    if (called == caller.blob && target > caller.pc) {
      // The caller's own stub for the interpreter, whose frame compiled code replaces only in a
      // loop.
      return method_field(*callee.blob, "nmethod::_entry_bci") < 0;
    }
    // A method handle's linker is native, and leaves no frame.
    return called->method != callee.blob->method && !walker_.methods().at(called->method).is_native;
  }

  /// Accepts a guess whose walk reaches the outermost entry frame through exact call sites. `own`
  /// is the compiled method that the thread is in, where the guess is its caller.
  bool attempt(const FramePosition& guess, const std::optional<PhysicalFrame>& own = {}) {
    if (guess.sp < here_.sp || !thread_.stack.contains(guess.sp) ||
        !walker_.code().contains(guess.pc) || ++guesses_ > StackLimits::kTopFrameGuesses) {
      return false;
    }
    PhysicalFrames frames;
    if (own) frames.push_back(*own);
    Findings ignored;
    const bool finished = ignored.attempt("a guess", [&] { walker_.walk(thread_, guess, frames); });
    // A leaf call's return address has no description, so the first frame needs none.
    if (std::any_of(frames.begin() + (frames.empty() ? 0 : 1), frames.end(),
                    [](const PhysicalFrame& frame) { return frame.approximate; })) {
      return false;
    }
    bool is_stale = false;
    if (!own && guess.pc != here_.pc && frames.size() > 1) {
      ignored.attempt("a call", [&] { is_stale = calls_elsewhere(frames[1], frames[0]); });
    }
    if (is_stale) return false;
    mark_newest_approximate(frames);
    if (finished || frames.size() > best_.size()) best_ = std::move(frames);
    return finished;
  }

  StackWalker& walker_;
  const AddressSpace& memory_;
  Capability fields_;
  const ThreadRecord& thread_;
  const Registers& registers_;
  FramePosition here_;
  std::optional<PhysicalFrame> own_;  // the compiled method that the pc is in
  bool passed_own_frame_ = false;
  std::uint64_t guesses_ = 0;
  PhysicalFrames best_;
};

}  // namespace

void mark_newest_approximate(PhysicalFrames& frames) {
  const auto newest = std::ranges::find_if(
      frames, [](const PhysicalFrame& frame) { return frame.method != nullptr; });
  if (newest != frames.end()) newest->approximate = true;
}

void walk_running_thread(StackWalker& walker, const ThreadRecord& thread,
                         const Registers& registers, PhysicalFrames& frames) {
  TopFrameSearch search(walker, thread, registers);
  const bool found = search.run();
  frames = search.take_frames();
  // Some intrinsics move sp for a moment, so this means damage only in a thread that faulted.
  const bool faulted =
      thread.os_thread != nullptr && thread.os_thread->registers.sp != registers.sp;
  if (faulted && search.passed_own_frame()) {
    throw CorruptData(
        registers.sp,
        fmt::format(
            "its newest frame, at {}, has lost its return address; callers may be missing below it",
            registers.sp));
  }
  if (found) return;
  throw CorruptData(registers.sp, fmt::format("it was running at {}, and no frame near {} leads to "
                                              "the start of its stack",
                                              registers.pc, registers.sp));
}

}  // namespace vmcore::hotspot
