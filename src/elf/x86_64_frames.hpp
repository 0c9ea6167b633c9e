#pragma once

#include <array>

#include "vmcore/memory/process.hpp"

/// What unwinding leaves to the CPU. read_signal_frame is defined with these.
namespace vmcore::elf::x86_64 {

// DWARF register numbers.
inline constexpr unsigned kFramePointer = 6;
inline constexpr unsigned kStackPointer = 7;
inline constexpr unsigned kReturnAddress = 16;
inline constexpr unsigned kRegisterCount = 17;

/// `registers` with these three, under both their names and their numbers.
Registers moved_to(Registers registers, Address pc, Address sp, Address fp);

/// Whether the code before `pc` can be read and ends in a call instruction.
bool follows_call(const AddressSpace& memory, Address pc);

/// Whether the code at `pc` returns from a signal handler; nothing if it cannot be read.
std::optional<bool> is_signal_return(const AddressSpace& memory, Address pc);

}  // namespace vmcore::elf::x86_64
