#include "elf/x86_64_frames.hpp"

#include <algorithm>
#include <csignal>

#include "vmcore/elf/signal_context.hpp"

namespace vmcore::elf {
namespace {

/// The kernel's ucontext, and the start of the siginfo that follows it.
struct KernelContext {
  std::uint64_t flags;
  std::uint64_t link;
  std::array<std::uint64_t, 3> alternate_stack;
  std::array<std::uint64_t, x86_64::kRegisterCount> saved;
  std::uint64_t cpu_flags;
  std::array<std::uint16_t, 4> selectors;
  std::uint64_t error_code;
  std::uint64_t trap;
  std::array<std::uint64_t, 2> mask_and_cr2;
  Address float_state;
  std::array<std::uint64_t, 9> reserved_and_mask;
  std::int32_t number;
  std::int32_t error_number;
  std::int32_t code;
  std::int32_t padding;
  std::uint64_t address_or_sender;
};

std::optional<PageFault> last_page_fault(const KernelContext& context) {
  constexpr std::uint64_t kPageFault = 14;
  constexpr std::uint64_t kWriteBit = 2;
  constexpr std::uint64_t kFetchBit = 16;
  if (context.trap != kPageFault) return std::nullopt;
  PageFault fault{Address(context.mask_and_cr2[1])};
  if ((context.error_code & kWriteBit) != 0) fault.access = MemoryAccess::write;
  if ((context.error_code & kFetchBit) != 0) fault.access = MemoryAccess::execute;
  return fault;
}

}  // namespace

std::optional<SignalFrame> read_signal_frame(const AddressSpace& memory, Address context) {
  constexpr std::uint64_t kAllFlags = 7;
  constexpr std::uint16_t kUserCode = 0x33;
  constexpr std::size_t kFloatBytes = 512;
  // Where each register is saved, in DWARF order.
  constexpr std::array kSavedAt{13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16};
  const auto saved = memory.try_read<KernelContext>(context);
  if (!saved || saved->flags > kAllFlags || saved->link != 0 || saved->selectors[0] != kUserCode) {
    return std::nullopt;
  }
  SignalFrame frame{context, {saved->number, saved->code}};
  if (saved->code > 0) {
    frame.signal.fault_address = Address(saved->address_or_sender);
  } else {
    frame.signal.sender_pid = static_cast<std::int32_t>(saved->address_or_sender);
  }
  auto& general = frame.registers.general;
  for (std::size_t i = 0; i < kSavedAt.size(); ++i) general[i] = saved->saved[kSavedAt[i]];
  frame.registers = x86_64::moved_to(frame.registers, Address(general[x86_64::kReturnAddress]),
                                     Address(general[x86_64::kStackPointer]),
                                     Address(general[x86_64::kFramePointer]));
  if (const Bytes state = memory.view(saved->float_state); state.size() >= kFloatBytes) {
    frame.float_registers = state.first(kFloatBytes);
  }
  frame.last_page_fault = last_page_fault(*saved);
  const bool is_fault = (saved->number == SIGSEGV || saved->number == SIGBUS) && saved->code > 0;
  if (is_fault && frame.last_page_fault) frame.access = frame.last_page_fault->access;
  return frame;
}

namespace x86_64 {

Registers moved_to(Registers registers, Address pc, Address sp, Address fp) {
  registers.general[kReturnAddress] = (registers.pc = pc).value();
  registers.general[kStackPointer] = (registers.sp = sp).value();
  registers.general[kFramePointer] = (registers.fp = fp).value();
  return registers;
}

bool follows_call(const AddressSpace& memory, Address pc) {
  constexpr std::size_t kLongestCall = 7;
  const auto code = memory.try_read<std::array<std::uint8_t, kLongestCall>>(pc - kLongestCall);
  if (!code) return false;
  const auto is_indirect_call = [&](std::size_t length) {
    const std::size_t start = kLongestCall - length;
    return (*code)[start] == 0xff && ((*code)[start + 1] & 0x38) == 0x10;
  };
  return (*code)[kLongestCall - 5] == 0xe8 ||
         std::ranges::any_of(std::array{2U, 3U, 4U, 6U, 7U}, is_indirect_call);
}

std::optional<bool> is_signal_return(const AddressSpace& memory, Address pc) {
  // mov $15, %rax; syscall
  constexpr std::array<std::uint8_t, 9> kCode{0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
  const auto code = memory.try_read<std::array<std::uint8_t, kCode.size()>>(pc);
  if (!code) return std::nullopt;
  return *code == kCode;
}

}  // namespace x86_64
}  // namespace vmcore::elf
