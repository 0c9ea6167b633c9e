#include "hotspot/frames/top_frame_search.hpp"

#include <algorithm>

#include "hotspot/code/call_sites.hpp"
#include "hotspot/frames/top_frame.hpp"
#include "vmcore/base/stack_limits.hpp"
#include "vmcore/elf/native_code.hpp"

namespace vmcore::hotspot {

TopFrameSearch::TopFrameSearch(StackWalker& walker, const ThreadRecord& thread,
                               const Registers& registers)
    : walker_(walker),
      layout_(walker.layout()),
      memory_(walker.vm().memory()),
      here_{registers.sp, registers.fp, registers.pc},
      fields_(walker.vm().capability("running_threads")),
      thread_(thread),
      registers_(registers) {}

bool TopFrameSearch::run() {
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

std::int64_t TopFrameSearch::method_field(const CodeBlob& blob, std::string_view key) const {
  return memory_.try_read<std::int32_t>(blob.address + fields_.member(key).offset).value_or(0);
}

FramePosition TopFrameSearch::linked(Address link) const {
  return {.sp = word_at(link, layout_.caller_sp),
          .fp = word(word_at(link, layout_.saved_fp)),
          .pc = walker_.cpu().code_address(word(word_at(link, layout_.return_pc))),
          .saved_fp = word_at(link, layout_.saved_fp)};
}

bool TopFrameSearch::owns_complete_frame() const {
  return thread_.stack.contains(here_.fp) && here_.sp <= walker_.interpreted(here_.fp).fixed_end();
}

bool TopFrameSearch::is_near_top() const {
  constexpr std::uint64_t kSlack = 2 * kCallAlignment;
  return walker_.interpreted(here_.fp).last_sp() <= here_.sp + kSlack;
}

void TopFrameSearch::use_bytecode_register(PhysicalFrame& frame) const {
  const Address pointer = general(layout_.bytecode_register);
  if (frame.type == FrameType::interpreted && frame.method->bytecodes.contains(pointer)) {
    frame.bci = static_cast<int>(pointer - frame.method->bytecodes.begin);
  }
}

bool TopFrameSearch::by_frame_pointers() {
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

std::optional<Registers> TopFrameSearch::caller_of_native_frames() const {
  const elf::NativeStack stack = walker_.vm().native_code().unwind({registers_});
  return stack.lacked_rules ? std::nullopt : stack.generated_caller;
}

bool TopFrameSearch::is_interpreted(Address fp) {
  Findings ignored;
  return ignored.attempt("a frame",
                         [&] { walker_.identify({here_.sp, fp, walker_.interpreter().begin}); });
}

bool TopFrameSearch::by_scanning() {
  const Address end = std::min(thread_.stack.end, here_.sp + StackLimits::kScannedWords * kWord);
  for (Address slot = here_.sp; slot < end; slot += kWord) {
    // All above here belongs to the interpreted frame that the register points to.
    if (slot == here_.fp && is_interpreted(slot) && attempt(as_interpreted(), own_)) {
      passed_own_frame_ = own_.has_value();
      return true;
    }
    const Address pc = walker_.cpu().code_address(word(slot));
    if (!walker_.code().contains(pc)) continue;
    if (attempt(linked(slot - kWord), own_) || attempt({slot + kWord, here_.fp, pc}, own_)) {
      passed_own_frame_ = own_ && slot - here_.sp >= own_->blob->frame_bytes + kCallAlignment;
      return true;
    }
  }
  return false;
}

bool TopFrameSearch::calls_elsewhere(const PhysicalFrame& caller, const PhysicalFrame& callee) {
  if (caller.type != FrameType::compiled || callee.type != FrameType::compiled) return false;
  const Address target = walker_.cpu().direct_call_target(memory_, caller.pc);
  if (!target) return false;
  const CodeBlob* called = walker_.code().find(target);
  if (called == nullptr || called->kind != BlobKind::compiled_method) return false;
  if (called == caller.blob && target > caller.pc) {
    // A trampoline leads to any code that is out of a call's reach.
    if (is_trampoline(target)) return false;
    // The caller's own stub for the interpreter, whose frame compiled code replaces only in a
    // loop.
    return method_field(*callee.blob, "nmethod::_entry_bci") < 0;
  }
  // A method handle's linker is native, and leaves no frame.
  return called->method != callee.blob->method && !walker_.methods().at(called->method).is_native;
}

bool TopFrameSearch::invokes_another(const PhysicalFrame& caller,
                                     const PhysicalFrame& callee) const {
  if (callee.type != FrameType::compiled || caller.method->is_native) return false;
  const std::vector<CallSite> calls = CallSites(walker_.vm()).of(*caller.method);
  const auto call = std::ranges::find(calls, caller.bci, &CallSite::bci);
  // A method handle's linker leaves no frame.
  return call != calls.end() && call->name != callee.method->name &&
         call->class_name.find("Handle") == std::string::npos;
}

bool TopFrameSearch::attempt(const FramePosition& guess, const std::optional<PhysicalFrame>& own) {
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
  const auto interpreted = std::ranges::find(frames, FrameType::interpreted, &PhysicalFrame::type);
  if (!is_stale && interpreted != frames.begin() && interpreted != frames.end())
    ignored.attempt("a call", [&] { is_stale = invokes_another(*interpreted, interpreted[-1]); });
  if (is_stale) return false;
  mark_newest_approximate(frames);
  if (finished || frames.size() > best_.size()) best_ = std::move(frames);
  return finished;
}

}  // namespace vmcore::hotspot
