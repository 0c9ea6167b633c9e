#include <elf.h>
#include <linux/futex.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "cpu/x86_64/register_values.hpp"
#include "vmcore/cpu/cpu.hpp"

namespace vmcore {

extern const Cpu kX86_64;

namespace x86_64 {
namespace {

constexpr auto kRegisterNames =
    std::to_array<std::string_view>({"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8",
                                     "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rip"});
constexpr unsigned kRbp = 6;
constexpr unsigned kRsp = 7;
constexpr unsigned kRip = 16;

/// Where a record of the kernel has each register.
using RegisterPlaces = std::array<unsigned, kRegisterNames.size()>;

Registers gather_registers(std::span<const std::uint64_t> saved, const RegisterPlaces& places) {
  Registers registers;
  auto& general = registers.general;
  for (std::size_t i = 0; i < places.size(); ++i) general[i] = saved[places[i]];
  return kX86_64.moved_to(registers, Address(general[kRip]), Address(general[kRsp]),
                          Address(general[kRbp]));
}

/// From the kernel's user_regs_struct.
OsThread read_thread(Cursor saved) {
  constexpr RegisterPlaces kSavedAt{10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16};
  constexpr std::size_t kFsBaseAt = 21;
  constexpr std::size_t kSystemCallAt = 15;
  constexpr std::uint64_t kFutex = 202;
  constexpr unsigned kRdx = 1;
  constexpr unsigned kRsi = 4;
  constexpr unsigned kRdi = 5;
  const auto words = saved.read<std::array<std::uint64_t, 27>>();
  OsThread thread{.registers = gather_registers(words, kSavedAt),
                  .thread_pointer = Address(words[kFsBaseAt])};
  if (thread.thread_pointer)
    thread.pthread = {thread.thread_pointer, thread.thread_pointer + kPthreadBytes};
  const auto& general = thread.registers.general;
  const auto operation = static_cast<int>(general[kRsi]) & FUTEX_CMD_MASK;
  if (words[kSystemCallAt] == kFutex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET))
    thread.futex_wait =
        FutexWait{Address(general[kRdi]), static_cast<std::uint32_t>(general[kRdx])};
  return thread;
}

/// The kernel's ucontext, and the start of the siginfo that follows it.
struct KernelContext {
  std::uint64_t flags;
  std::uint64_t link;
  std::array<std::uint64_t, 3> alternate_stack;
  std::array<std::uint64_t, kRegisterNames.size()> saved;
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

std::optional<SignalFrame> read_signal_frame(const AddressSpace& memory, Address context) {
  constexpr std::uint64_t kAllFlags = 7;
  constexpr std::uint16_t kUserCode = 0x33;
  constexpr std::size_t kFloatBytes = 512;
  constexpr RegisterPlaces kSavedAt{13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16};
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
  frame.registers = gather_registers(saved->saved, kSavedAt);
  if (const Bytes state = memory.view(saved->float_state); state.size() >= kFloatBytes) {
    frame.float_registers = state.first(kFloatBytes);
  }
  frame.last_page_fault = last_page_fault(*saved);
  const bool is_fault = (saved->number == SIGSEGV || saved->number == SIGBUS) && saved->code > 0;
  if (is_fault && frame.last_page_fault) frame.access = frame.last_page_fault->access;
  return frame;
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

Address relative_to_end(const AddressSpace& memory, Address end) {
  return end + memory.try_read<std::int32_t>(end - 4).value_or(0);
}

Address direct_call_target(const AddressSpace& memory, Address return_address) {
  if (memory.try_read<std::uint8_t>(return_address - 5) != 0xe8) return {};
  // The byte may also be part of an indirect call, or of the instruction before that.
  const Address target = relative_to_end(memory, return_address);
  const Segment* segment = memory.segment_at(target);
  return segment != nullptr && (segment->executable || segment->data == nullptr) ? target
                                                                                 : Address();
}

Address plt_slot(const AddressSpace& memory, Address stub) {
  constexpr std::uint32_t kEndbr64 = 0xfa1e0ff3;
  constexpr std::uint8_t kBndPrefix = 0xf2;
  constexpr std::uint16_t kJumpThroughRip = 0x25ff;
  if (memory.try_read<std::uint32_t>(stub) == kEndbr64) stub += 4;
  if (memory.try_read<std::uint8_t>(stub) == kBndPrefix) stub += 1;
  return memory.try_read<std::uint16_t>(stub) == kJumpThroughRip ? relative_to_end(memory, stub + 6)
                                                                 : Address();
}

std::optional<bool> is_signal_return(const AddressSpace& memory, Address pc) {
  // mov $15, %rax; syscall
  constexpr std::array<std::uint8_t, 9> kCode{0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
  const auto code = memory.try_read<std::array<std::uint8_t, kCode.size()>>(pc);
  if (!code) return std::nullopt;
  return *code == kCode;
}

Registers caller_of_leaf(const AddressSpace& memory, const Registers& callee) {
  return kX86_64.moved_to(callee, memory.pointer(callee.sp), callee.sp + kWord, callee.fp);
}

}  // namespace
}  // namespace x86_64

constinit const Cpu kX86_64{.name = "x86-64",
                            .jdk_name = "amd64",
                            .llvm_triple = "x86_64-linux-gnu",
                            .elf_machine = EM_X86_64,
                            .register_names = x86_64::kRegisterNames,
                            .pc_register = x86_64::kRip,
                            .sp_register = x86_64::kRsp,
                            .fp_register = x86_64::kRbp,
                            .return_register = x86_64::kRip,
                            .red_zone_bytes = 128,
                            .read_thread = x86_64::read_thread,
                            .read_signal_frame = x86_64::read_signal_frame,
                            .follows_call = x86_64::follows_call,
                            .is_signal_return = x86_64::is_signal_return,
                            .caller_of_leaf = x86_64::caller_of_leaf,
                            .direct_call_target = x86_64::direct_call_target,
                            .plt_slot = x86_64::plt_slot,
                            .argument_of_call = x86_64::argument_of_call,
                            .result_of_getter = x86_64::result_of_getter,
                            .registers_in = x86_64::registers_in,
                            .base_register_of = x86_64::base_register_of};

}  // namespace vmcore
