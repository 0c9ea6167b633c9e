#include "vmcore/cpu/aarch64.hpp"

#include <elf.h>

#include "hotspot/frames/top_frame_search.hpp"

namespace vmcore::hotspot {
namespace aarch64 {
namespace {

using vmcore::aarch64::kInstructionBytes;
using vmcore::aarch64::Opcode;

// The interpreter's registers.
constexpr unsigned kOperandStack = 20;
constexpr unsigned kBytecodePointer = 22;
/// A caller passes its sp in x13, or since JDK 20 in x19.
constexpr std::array kCallerSp{19U, 13U};

constexpr std::uint32_t kFpVmRegister = 2 * vmcore::aarch64::kFp;

// These are what prologues and epilogues are made of.
constexpr std::uint32_t kPushRecord = 0xa9bf7bfd;  // stp x29, x30, [sp, #-16]!
constexpr std::uint32_t kPopRecord = 0xa8c17bfd;   // ldp x29, x30, [sp], #16

bool saves_record(Opcode code) {
  return code.is(kPushRecord) || code.is(0xa9007bfd, 0xffc07fff);
}

bool restores_record(Opcode code) {
  return code.is(kPopRecord) || code.is(0xa9407bfd, 0xffc07fff);
}

/// add or sub, with a constant or a register.
bool moves_sp(Opcode code) {
  return code.is(0x9100001f, 0xbf80001f) || code.is(0x8b20001f, 0xbfe0001f);
}

class Search final : public TopFrameSearch {
 public:
  using TopFrameSearch::TopFrameSearch;

 private:
  Opcode opcode_at(Address pc) const { return Opcode::at(memory_, pc); }

  /// The caller, if the return address is in the link register.
  FramePosition by_link_register(Address sp) const {
    return {sp, here_.fp, walker_.cpu().code_address(general(vmcore::aarch64::kLr))};
  }

  /// Whether the code from here returns without touching its frame.
  bool has_left_frame() const {
    constexpr int kLongestEpilogue = 12;
    Address pc = here_.pc;
    for (int i = 0; i < kLongestEpilogue; ++i, pc += kInstructionBytes) {
      const Opcode code = opcode_at(pc);
      if (code.is_return()) return true;
      if (code.is_call() || code.is_jump() || restores_record(code) || moves_sp(code)) break;
    }
    return false;
  }

  /// Whether the frame is nothing but the saved frame pointer and return address.
  bool has_only_record() const {
    constexpr std::uint32_t kSetFp = 0x910003fd;
    Address pc = here_.pc - kInstructionBytes;
    if (opcode_at(pc).is(kSetFp)) pc = pc - kInstructionBytes;
    return opcode_at(pc).is(kPushRecord) || opcode_at(here_.pc).is(kPopRecord);
  }

  /// The caller's sp, if the method that starts at `entry` has yet to save its return address.
  Address sp_in_prologue(Address entry) const {
    constexpr std::uint64_t kLongestPrologue = 512 * kInstructionBytes;
    if (here_.pc - entry > kLongestPrologue) return {};
    Address sp = here_.sp;
    for (Address pc = entry; pc < here_.pc; pc += kInstructionBytes) {
      const Opcode code = opcode_at(pc);
      if (saves_record(code)) return {};
      // A small frame is made room for first.
      if (moves_sp(code)) sp += code.field(10, 12);
    }
    return sp;
  }

  bool in_interpreter() override {
    // A frame that is making a call may be far up the stack, past compiled frames.
    const bool is_calling = word(word_at(here_.fp, layout_.last_sp)) != Address();
    if (owns_complete_frame() && !is_calling && attempt(from_operand_stack())) {
      use_bytecode_register(best_.front());
      return true;
    }
    if (here_.sp == here_.fp && attempt(caller_of_interpreted(here_.fp))) return true;
    // A frame that was just left is still there, below sp.
    const FramePosition left = caller_of_interpreted(layout_.link_below(here_.sp));
    if (left.pc == by_link_register(here_.sp).pc && left.fp == here_.fp && attempt(left))
      return true;
    return (has_left_frame() && attempt(by_link_register(here_.sp))) || by_caller_sp() ||
           (owns_complete_frame() && attempt(here_));
  }

  /// The stack pointer is kept well below the operands, and what lies between is dead.
  FramePosition from_operand_stack() const {
    const Address top = general(kOperandStack);
    const bool is_in_frame = here_.sp <= top && top <= walker_.interpreted(here_.fp).fixed_end();
    return {is_in_frame ? top : here_.sp, here_.fp, here_.pc};
  }

  FramePosition caller_of_interpreted(Address fp) const {
    FramePosition caller = linked(fp);
    Findings().attempt(
        "a frame", [&] { caller.unextended_sp = walker_.interpreted(fp).caller_unextended_sp(); });
    return caller;
  }

  /// An adapter and the interpreter's entry move sp before there is a frame.
  bool by_caller_sp() {
    return std::ranges::any_of(
               kCallerSp,
               [&](unsigned number) { return attempt(by_link_register(general(number))); }) ||
           attempt(by_link_register(here_.sp));
  }

  bool in_generated_code() override {
    std::optional<PhysicalFrame> own;
    Findings().attempt("the newest frame", [&] { own = walker_.identify(here_); });
    if (!own || own->method == nullptr) return in_stub(own ? own->blob : nullptr);
    // Calls to far or interpreted code pass through stubs at a method's end, which have no frame.
    if (here_.pc >= own->blob->address + method_field(*own->blob, "nmethod::_stub_offset"))
      return attempt(by_link_register(here_.sp)) || attempt(here_);
    own_ = own;
    const Address sp = has_left_frame() ? here_.sp : sp_in_prologue(own->blob->code.begin);
    if (sp && attempt(by_link_register(sp), own)) return true;
    if (has_only_record() && attempt(linked(here_.sp), own)) return true;
    return attempt(here_) || attempt(by_link_register(here_.sp), own);
  }

  bool in_stub(const CodeBlob* blob) {
    if (has_only_record() && attempt(linked(here_.sp))) return true;
    const bool keeps_fp =
        blob != nullptr && (blob->frame_bytes != 0 || blob->name.starts_with("StubRoutines"));
    const Opcode next = opcode_at(here_.pc);
    const bool is_at_entry =
        saves_record(next.is_hint() ? opcode_at(here_.pc + kInstructionBytes) : next);
    if (keeps_fp && !is_at_entry && !has_left_frame() && by_frame_pointers()) return true;
    const bool is_adapter = blob != nullptr && blob->name.find("dapter") != std::string::npos;
    return (is_adapter && by_caller_sp()) || attempt(by_link_register(here_.sp)) ||
           (keeps_fp && blob->frame_bytes != 0 && attempt(here_)) || by_frame_pointers();
  }

  /// C functions keep their frame records anywhere in their frames, so only their unwind rules
  /// tell the caller's sp. Java code may have saved some registers before the call.
  bool in_leaf_call() override {
    constexpr std::uint64_t kMostSavedBytes = 1024;
    const std::optional<Registers> caller = caller_of_native_frames();
    if (!caller) return by_frame_pointers() || attempt(by_link_register(here_.sp));
    if (attempt({caller->sp, caller->fp, caller->pc})) return true;
    const CodeBlob* blob = walker_.code().find(caller->pc);
    if (blob == nullptr || blob->kind != BlobKind::compiled_method)
      return attempt(linked(caller->fp));
    for (std::uint64_t saved = kCallAlignment; saved <= kMostSavedBytes; saved += kCallAlignment) {
      const Address sp = caller->sp + saved;
      if (walker_.code().contains(linked(layout_.link_below(sp + blob->frame_bytes)).pc) &&
          attempt({sp, caller->fp, caller->pc}))
        return true;
    }
    return false;
  }

  bool is_trampoline(Address stub) const override {
    constexpr std::uint32_t kLoadTarget = 0x58000048;  // ldr x8, 8 bytes ahead
    return opcode_at(stub).is(kLoadTarget);
  }
};

std::unique_ptr<TopFrameSearch> search_top_frame(StackWalker& walker, const ThreadRecord& thread,
                                                 const Registers& registers) {
  return std::make_unique<Search>(walker, thread, registers);
}

}  // namespace
}  // namespace aarch64

extern const FrameLayout kAarch64Frames;
constinit const FrameLayout kAarch64Frames{.elf_machine = EM_AARCH64,
                                           .saved_fp = 0,
                                           .return_pc = 1,
                                           .caller_sp = 2,
                                           .call_wrapper = -8,
                                           .caller_unextended_sp = -1,
                                           .last_sp = -2,
                                           .method = -3,
                                           .mirror_words = 2,
                                           .locals = -8,
                                           .bytecode_pointer = -9,
                                           .lowest_monitor = -10,
                                           .fp_vm_register = aarch64::kFpVmRegister,
                                           .bytecode_register = aarch64::kBytecodePointer,
                                           .result_register = 0,
                                           .z_pointers = {.inverts_remap_bits = true},
                                           .search_top_frame = aarch64::search_top_frame};

}  // namespace vmcore::hotspot
