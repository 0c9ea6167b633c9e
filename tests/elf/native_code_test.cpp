#include "vmcore/elf/native_code.hpp"

#include <gtest/gtest.h>
#include <link.h>
#include <rapidcheck.h>
#include <ucontext.h>

#include <algorithm>
#include <csignal>

namespace vmcore::elf {
namespace {

#ifdef __aarch64__
constexpr std::uint16_t kOwnMachine = EM_AARCH64;

Registers registers_in(const ucontext_t& context) {
  const mcontext_t& saved = context.uc_mcontext;
  Registers registers{
      .pc = Address(saved.pc), .sp = Address(saved.sp), .fp = Address(saved.regs[29])};
  std::ranges::copy(saved.regs, registers.general.begin());
  return registers;
}
#else
constexpr std::uint16_t kOwnMachine = EM_X86_64;

Registers registers_in(const ucontext_t& context) {
  const auto& saved = context.uc_mcontext.gregs;
  return {
      .pc = Address(saved[REG_RIP]), .sp = Address(saved[REG_RSP]), .fp = Address(saved[REG_RBP])};
}
#endif

/// This very process as if it were a core, with a copy of the top of its stack.
class OwnProcess {
 public:
  OwnProcess() {
    process.cpu = std::make_shared<Cpu>(*find_cpu(kOwnMachine));
    dl_iterate_phdr(add_library, this);
  }

  void copy_stack(const ucontext_t& context, Address end) {
    registers = registers_in(context);
    stack.resize(end - registers.sp);
    copy_unchecked(registers.sp, stack);
    segments_.push_back({{registers.sp, end}, Presence::in_core, stack.data(), true});
    process.memory = AddressSpace(segments_);
  }

  Process process;
  Registers registers;
  std::vector<std::uint8_t> stack;

 private:
  static const std::uint8_t* bytes_at(Address address) {
    return std::bit_cast<const std::uint8_t*>(address);
  }

  __attribute__((no_sanitize("address"))) static void copy_unchecked(Address from,
                                                                     std::span<std::uint8_t> to) {
    const volatile std::uint8_t* source = bytes_at(from);
    for (std::uint8_t& byte : to) byte = *source++;
  }

  static int add_library(dl_phdr_info* library, std::size_t /*size*/, void* argument) {
    auto& self = *static_cast<OwnProcess*>(argument);
    Module& module = self.process.modules.emplace_back();
    module.path = library->dlpi_name;
    module.is_elf = true;
    for (const auto& header : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (header.p_type != PT_LOAD) continue;
      const Address start(library->dlpi_addr + header.p_vaddr);
      module.range = {module.range.begin ? module.range.begin : start, start + header.p_memsz};
      auto& copy = self.copies_.emplace_back(header.p_filesz);
      copy_unchecked(start, copy);
      self.segments_.push_back({{start, start + copy.size()}, Presence::in_core, copy.data()});
    }
    return 0;
  }

  std::vector<Segment> segments_;
  std::vector<std::vector<std::uint8_t>> copies_;
};

OwnProcess* own_process = nullptr;
Address own_stack_end;

void capture_own_stack(int /*number*/, siginfo_t* /*info*/, void* /*context*/) {
  ucontext_t context;
  getcontext(&context);
  own_process->copy_stack(context, own_stack_end);
}

/// Takes the stack from inside a signal handler, and returns this function's return address.
[[gnu::noinline]] Address capture_in_handler(OwnProcess& own) {
  own_process = &own;
  own_stack_end = std::bit_cast<Address>(__builtin_frame_address(0)) + 2 * kWord;
  struct sigaction action = {};
  action.sa_sigaction = capture_own_stack;
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  sigaction(SIGUSR1, &action, nullptr);
  raise(SIGUSR1);
  return std::bit_cast<Address>(__builtin_return_address(0));
}

TEST(NativeCode, UnwindsThroughASignalHandler) {
  OwnProcess own;
  const Address caller = capture_in_handler(own);
  const NativeCode code(own.process);
  const NativeStack stack = code.unwind({own.registers, true});
  ASSERT_EQ(stack.signal_frames.size(), 1U);
  EXPECT_EQ(stack.signal_frames[0].signal.number, SIGUSR1);
  EXPECT_EQ(stack.signal_frames[0].signal.sender_pid, getpid());
  EXPECT_EQ(stack.frames.back().pc, caller);
  EXPECT_FALSE(stack.lacked_rules);
  EXPECT_TRUE(std::ranges::any_of(stack.frames, [&](const NativeFrame& frame) {
    return code.locate(frame).symbol == "raise";
  }));
}

TEST(NativeCode, EndsOnAnyDamagedStack) {
  OwnProcess own;
  capture_in_handler(own);
  const NativeCode code(own.process);
  const std::vector<std::uint8_t> whole = own.stack;
  const std::size_t words = whole.size() / kWord;
  EXPECT_TRUE(rc::check([&] {
    std::ranges::copy(whole, own.stack.begin());
    // Words of the stack itself make the loops and false frames that random ones would not.
    for (std::size_t i = *rc::gen::inRange<std::size_t>(1, words); i > 0; --i) {
      const auto word = [&] {
        return kWord * *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, words));
      };
      std::memcpy(&own.stack[word()], &whole[word()], kWord);
    }
    RC_ASSERT(code.unwind({own.registers, true}).frames.size() <= 65 * words);
  }));
}

}  // namespace
}  // namespace vmcore::elf
