#include <elf.h>

#include "hotspot/frames/top_frame_search.hpp"

namespace vmcore::hotspot {
namespace x86_64 {
namespace {

// DWARF numbers.
constexpr unsigned kRax = 0;
constexpr unsigned kRbx = 3;
constexpr unsigned kR13 = 13;

constexpr std::uint32_t kRbpVmRegister = 10;

class Search final : public TopFrameSearch {
 public:
  using TopFrameSearch::TopFrameSearch;

 private:
  unsigned code_byte(Address address) const {
    return memory_.try_read<std::uint8_t>(address).value_or(0);
  }

  /// The caller, if the return address is on top of the stack.
  FramePosition before_push() const { return {here_.sp + kWord, here_.fp, word(here_.sp)}; }

  bool in_interpreter() override {
    // A frame that is making a call may be far up the stack, past compiled frames.
    const bool is_calling = word(word_at(here_.fp, layout_.last_sp)) != Address();
    if (owns_complete_frame() && !is_calling && attempt(here_)) {
      use_bytecode_register(best_.front());
      return true;
    }
    const Address r13 = general(kR13);
    if (!owns_complete_frame()) {
      FramePosition caller = linked(here_.fp);
      caller.unextended_sp =
          here_.sp == here_.fp ? r13 : word(word_at(here_.fp, layout_.caller_unextended_sp));
      if (attempt(caller)) return true;
    }
    return by_registers() || attempt(before_push()) ||
           (owns_complete_frame() && is_near_top() && attempt(here_));
  }

  /// While an interpreted frame is built or taken down, its caller's sp and pc are in registers.
  bool by_registers() {
    const Address r13 = general(kR13);
    const Address rbx = general(kRbx);
    const Address top = word(here_.sp);
    return attempt({r13, here_.fp, general(kRax)}) || attempt({r13, here_.fp, top}) ||
           attempt({r13, here_.fp, word(here_.sp + kWord)}) || attempt({rbx, here_.fp, top}) ||
           attempt({rbx, here_.fp, r13}) || attempt({here_.sp, here_.fp, r13});
  }

  bool in_generated_code() override {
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
  bool in_leaf_call() override { return by_frame_pointers() || attempt(before_push()); }
};

std::unique_ptr<TopFrameSearch> search_top_frame(StackWalker& walker, const ThreadRecord& thread,
                                                 const Registers& registers) {
  return std::make_unique<Search>(walker, thread, registers);
}

}  // namespace
}  // namespace x86_64

extern const FrameLayout kX86_64Frames;
constinit const FrameLayout kX86_64Frames{.elf_machine = EM_X86_64,
                                          .saved_fp = 0,
                                          .return_pc = 1,
                                          .caller_sp = 2,
                                          .call_wrapper = -6,
                                          .caller_unextended_sp = -1,
                                          .last_sp = -2,
                                          .method = -3,
                                          .mirror_words = 1,
                                          .locals = -7,
                                          .bytecode_pointer = -8,
                                          .lowest_monitor = -9,
                                          .fp_vm_register = x86_64::kRbpVmRegister,
                                          .bytecode_register = x86_64::kR13,
                                          .result_register = x86_64::kRax,
                                          .z_pointers = {.shifts_by_remap_bit = true},
                                          .search_top_frame = x86_64::search_top_frame};

}  // namespace vmcore::hotspot
