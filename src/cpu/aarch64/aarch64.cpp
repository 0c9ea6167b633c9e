#include <elf.h>
#include <linux/futex.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "cpu/aarch64/register_values.hpp"
#include "vmcore/cpu/aarch64.hpp"
#include "vmcore/cpu/cpu.hpp"

namespace vmcore {

extern const Cpu kAarch64;

namespace aarch64 {
namespace {

constexpr auto kRegisterNames = std::to_array<std::string_view>(
    {"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
     "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
     "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",  "pc"});

constexpr std::uint32_t kSystemCall = 0xd4000001;  // svc #0

/// The kernel saves them in the order of their DWARF numbers.
using SavedRegisters = decltype(Registers::general);

Registers gather_registers(const SavedRegisters& saved) {
  return {saved, Address(saved[kPc]), Address(saved[kSp]), Address(saved[kFp]), &kAarch64};
}

/// The kernel has put back the first argument of an interrupted system call, so as to repeat it.
/// One that has returned left its result there, which is no address.
OsThread read_thread(Cursor saved) {
  constexpr std::uint64_t kFutex = 98;
  constexpr unsigned kSystemCallRegister = 8;
  OsThread thread{.registers = gather_registers(saved.read<SavedRegisters>())};
  const auto& general = thread.registers.general;
  const auto operation = static_cast<int>(general[1]) & FUTEX_CMD_MASK;
  if (general[kSystemCallRegister] == kFutex &&
      static_cast<std::int64_t>(general[0]) >= std::int64_t{kSmallestPageBytes} &&
      (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET))
    thread.futex_wait = FutexWait{Address(general[0]), static_cast<std::uint32_t>(general[2])};
  return thread;
}

/// The kernel has also moved the pc back to the `svc`.
bool may_be_in_system_call(const AddressSpace& memory, Address pc) {
  return memory.try_read<std::uint32_t>(pc).value_or(kSystemCall) == kSystemCall;
}

/// The C library's record ends where the thread pointer is.
void read_thread_note(std::uint32_t type, Cursor content, OsThread& thread) {
  if (type != NT_ARM_TLS) return;
  thread.thread_pointer = content.read<Address>();
  if (thread.thread_pointer)
    thread.pthread = {thread.thread_pointer - kPthreadBytes, thread.thread_pointer};
}

/// A siginfo, and the kernel's ucontext as far as its tagged records.
struct KernelFrame {
  std::int32_t number;
  std::int32_t error_number;
  std::int32_t code;
  std::int32_t padding;
  std::uint64_t address_or_sender;
  std::array<std::uint64_t, 13> rest_of_siginfo;
  std::uint64_t flags;
  std::uint64_t link;
  std::array<std::uint64_t, 20> alternate_stack_and_mask;
  Address fault_address;
  SavedRegisters saved;
  std::array<std::uint64_t, 2> state_and_padding;
};

struct RecordHeader {
  std::uint32_t magic;
  std::uint32_t bytes;
};

/// From the exception syndrome register.
std::optional<PageFault> page_fault_of(std::uint64_t syndrome, Address address) {
  constexpr std::uint64_t kInstructionAbort = 0x20;
  constexpr std::uint64_t kMisalignedPc = 0x22;
  constexpr std::uint64_t kDataAbort = 0x24;
  constexpr std::uint64_t kWriteBit = 0x40;
  const std::uint64_t kind = syndrome >> 26 & 0x3f;
  if (kind == kInstructionAbort || kind == kMisalignedPc)
    return PageFault{address, MemoryAccess::execute};
  if (kind != kDataAbort) return std::nullopt;
  return PageFault{address, (syndrome & kWriteBit) != 0 ? MemoryAccess::write : MemoryAccess::read};
}

std::optional<SignalFrame> read_signal_frame(const AddressSpace& memory, Address context) {
  constexpr RecordHeader kVectors{0x46508001, 528};
  constexpr std::uint32_t kSyndromeMagic = 0x45535201;
  constexpr std::size_t kVectorBytes = 512;
  const Address start = context - offsetof(KernelFrame, flags);
  const Address vectors = start + sizeof(KernelFrame);
  const auto saved = memory.try_read<KernelFrame>(start);
  const RecordHeader first = memory.try_read<RecordHeader>(vectors).value_or(RecordHeader());
  if (!saved || saved->flags != 0 || saved->link != 0 || first.magic != kVectors.magic ||
      first.bytes != kVectors.bytes)
    return std::nullopt;
  SignalFrame frame{context, {saved->number, saved->code}, gather_registers(saved->saved)};
  if (saved->code > 0) {
    frame.signal.fault_address = Address(saved->address_or_sender);
  } else {
    frame.signal.sender_pid = static_cast<std::int32_t>(saved->address_or_sender);
  }
  if (const Bytes state = memory.view(vectors + (kVectors.bytes - kVectorBytes));
      state.size() >= kVectorBytes)
    frame.float_registers = state.first(kVectorBytes);
  if (const Address second = vectors + kVectors.bytes;
      memory.try_read<std::uint32_t>(second) == kSyndromeMagic) {
    frame.last_page_fault =
        page_fault_of(memory.try_read<std::uint64_t>(second + sizeof(RecordHeader)).value_or(0),
                      saved->fault_address);
  }
  const bool is_fault = (saved->number == SIGSEGV || saved->number == SIGBUS) && saved->code > 0;
  if (is_fault && frame.last_page_fault) frame.access = frame.last_page_fault->access;
  return frame;
}

bool follows_call(const AddressSpace& memory, Address pc) {
  return Opcode::at(memory, pc - kInstructionBytes).is_call();
}

Address direct_call_target(const AddressSpace& memory, Address return_address) {
  const Address call = return_address - kInstructionBytes;
  const Opcode opcode = Opcode::at(memory, call);
  return opcode.is_direct_call() ? call + opcode.signed_field(0, 26) * kInstructionBytes
                                 : Address();
}

/// [bti c;] adrp x16, PAGE; ldr x17, [x16, #OFFSET]
Address plt_slot(const AddressSpace& memory, Address stub) {
  if (Opcode::at(memory, stub).is_hint()) stub += kInstructionBytes;
  const Opcode page = Opcode::at(memory, stub);
  const Opcode load = Opcode::at(memory, stub + kInstructionBytes);
  if (!page.is(0x90000010, 0x9f00001f) || !load.is(0xf9400211, 0xffc003ff)) return {};
  const std::uint64_t pages = page.signed_field(5, 19) << 2 | page.field(29, 2);
  return Address(((stub.value() >> 12) + pages) << 12) + load.field(10, 12) * kWord;
}

std::optional<bool> is_signal_return(const AddressSpace& memory, Address pc) {
  // mov x8, #139; svc #0
  constexpr std::array<std::uint32_t, 2> kCode{0xd2801168, kSystemCall};
  const auto code = memory.try_read<std::array<std::uint32_t, kCode.size()>>(pc);
  if (!code) return std::nullopt;
  return *code == kCode;
}

Registers caller_of_leaf(const AddressSpace& /*memory*/, const Registers& callee) {
  return kAarch64.moved_to(callee, Address(callee.general[kLr]), callee.sp, callee.fp);
}

}  // namespace
}  // namespace aarch64

constinit const Cpu kAarch64{
    .name = "aarch64",
    .jdk_name = "aarch64",
    .llvm_triple = "aarch64-linux-gnu",
    .llvm_features = "+v9.3a,+aes,+sha3,+sm4,+fullfp16,+mte,+rand,+sve2-bitperm,+sve2-sha3,+sme",
    .elf_machine = EM_AARCH64,
    .instruction_alignment = aarch64::kInstructionBytes,
    .register_names = aarch64::kRegisterNames,
    .pc_register = aarch64::kPc,
    .sp_register = aarch64::kSp,
    .fp_register = aarch64::kFp,
    .return_register = aarch64::kLr,
    .signature_bits = 0x007f000000000000,
    .frame_record_ends_frame = false,
    .signal_context_offset = offsetof(aarch64::KernelFrame, flags),
    .read_thread = aarch64::read_thread,
    .read_thread_note = aarch64::read_thread_note,
    .may_be_in_system_call = aarch64::may_be_in_system_call,
    .read_signal_frame = aarch64::read_signal_frame,
    .follows_call = aarch64::follows_call,
    .is_signal_return = aarch64::is_signal_return,
    .caller_of_leaf = aarch64::caller_of_leaf,
    .direct_call_target = aarch64::direct_call_target,
    .plt_slot = aarch64::plt_slot,
    .argument_of_call = aarch64::argument_of_call,
    .result_of_getter = aarch64::result_of_getter,
    .registers_in = aarch64::registers_in,
    .base_register_of = aarch64::base_register_of};

}  // namespace vmcore
