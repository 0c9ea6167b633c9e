#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "vmcore/base/cursor.hpp"
#include "vmcore/cpu/instruction.hpp"
#include "vmcore/cpu/signal_frame.hpp"

namespace vmcore {

/// All that Linux cores and native stacks leave to the CPU. Each has its own file in src/cpu.
struct Cpu {
  std::string_view name;
  std::string_view jdk_name;  ///< as in JDK 8's folder jre/lib/NAME
  std::string_view llvm_triple;
  std::string_view llvm_features;  ///< the extensions to disassemble
  std::uint16_t elf_machine = 0;
  std::uint64_t instruction_alignment = 1;

  /// Of Registers::general, which is indexed by DWARF number.
  std::span<const std::string_view> register_names;
  unsigned pc_register = 0;
  unsigned sp_register = 0;
  unsigned fp_register = 0;
  unsigned return_register = 0;  ///< where unwind rules put the return address
  /// Where a return address may have a signature, just above the bits of any address.
  std::uint64_t signature_bits = 0;
  /// Whether a C function's saved frame pointer and return address lie just below its caller's sp.
  bool frame_record_ends_frame = true;
  /// From the stack pointer with which a signal handler returns to the saved ucontext_t.
  std::uint64_t signal_context_offset = 0;
  /// How much a leaf function may use below the stack pointer.
  std::uint64_t red_zone_bytes = 0;

  /// Reads the registers of a thread's NT_PRSTATUS note.
  OsThread (*read_thread)(Cursor saved) = nullptr;
  /// Adds what one of that thread's LINUX notes says, such as its thread pointer. May be null.
  void (*read_thread_note)(std::uint32_t type, Cursor content, OsThread& thread) = nullptr;
  /// For a CPU whose notes do not tell: false if the thread at `pc` is in no system call.
  bool (*may_be_in_system_call)(const AddressSpace& memory, Address pc) = nullptr;
  /// Nothing unless `context` holds a ucontext_t as the kernel lays it out. Its handler may have
  /// returned long ago: only unwinding tells that.
  std::optional<SignalFrame> (*read_signal_frame)(const AddressSpace& memory,
                                                  Address context) = nullptr;
  /// Whether the code before `pc` can be read and ends in a call instruction.
  bool (*follows_call)(const AddressSpace& memory, Address pc) = nullptr;
  /// Whether the code at `pc` returns from a signal handler; nothing if it cannot be read.
  std::optional<bool> (*is_signal_return)(const AddressSpace& memory, Address pc) = nullptr;
  /// The caller of a function that has not yet built a frame.
  Registers (*caller_of_leaf)(const AddressSpace& memory, const Registers& callee) = nullptr;
  /// What the call before `return_address` calls. Null if it does so through a pointer.
  Address (*direct_call_target)(const AddressSpace& memory, Address return_address) = nullptr;
  /// The GOT slot through which the PLT stub at `stub` jumps. Null for any other code.
  Address (*plt_slot)(const AddressSpace& memory, Address stub) = nullptr;

  /// An integer or pointer argument of the call that follows `block`, a stretch of code without
  /// jumps. `caller` holds the registers that calls preserve. Nothing if the value is gone.
  std::optional<std::uint64_t> (*argument_of_call)(const AddressSpace& memory,
                                                   std::span<const Instruction> block,
                                                   const Registers& caller,
                                                   unsigned index) = nullptr;
  /// What a C++ member function returns for the object `self`, if `body` is all that it does.
  std::optional<std::uint64_t> (*result_of_getter)(const AddressSpace& memory,
                                                   std::span<const Instruction> body,
                                                   Address self) = nullptr;
  /// The numbers of the registers that an instruction names, those in an address first.
  std::vector<unsigned> (*registers_in)(const Instruction& instruction) = nullptr;
  /// The register that holds the address of an instruction's access to memory, but for an offset.
  std::optional<unsigned> (*base_register_of)(const Instruction& instruction) = nullptr;

  /// Strips the signature. A word with higher bits is no signed address, and stays as it is.
  Address code_address(Address pointer) const {
    const std::uint64_t stripped = pointer.value() & ~signature_bits;
    return stripped < signature_bits ? Address(stripped) : pointer;
  }
  /// The fewer bits a kernel gives to addresses, the more it leaves for signatures.
  Cpu with_addresses_of(const AddressSpace& memory) const;
  /// `registers` with these three, under both their names and their numbers.
  Registers moved_to(Registers registers, Address pc, Address sp, Address fp) const;
};

/// Those whose cores can be read.
std::span<const Cpu* const> supported_cpus();
/// Null for any other.
const Cpu* find_cpu(std::uint16_t elf_machine);

}  // namespace vmcore
