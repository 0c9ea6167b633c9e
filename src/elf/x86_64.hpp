#pragma once

#include <array>

#include "vmcore/base/cursor.hpp"
#include "vmcore/memory/process.hpp"

namespace vmcore::elf {

inline constexpr std::uint64_t kPage = 4096;

}  // namespace vmcore::elf

/// What the core format leaves to the CPU.
namespace vmcore::elf::x86_64 {

/// Reads the kernel's user_regs_struct.
inline OsThread read_registers(Cursor saved) {
  // Where rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15 and rip are saved, in DWARF order.
  constexpr std::array kSavedAt{10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16};
  constexpr std::size_t kFsBaseAt = 21;
  const auto words = saved.read<std::array<std::uint64_t, 27>>();
  OsThread thread;
  Registers& registers = thread.registers;
  for (std::size_t i = 0; i < kSavedAt.size(); ++i) registers.general[i] = words[kSavedAt[i]];
  registers.fp = Address(registers.general[6]);
  registers.sp = Address(registers.general[7]);
  registers.pc = Address(registers.general[16]);
  thread.thread_pointer = Address(words[kFsBaseAt]);
  return thread;
}

}  // namespace vmcore::elf::x86_64
