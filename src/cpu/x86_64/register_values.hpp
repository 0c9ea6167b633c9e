#pragma once

#include "vmcore/cpu/cpu.hpp"

// Works out what a register held from the instructions that filled it. Cpu describes each.
namespace vmcore::x86_64 {

std::optional<std::uint64_t> argument_of_call(const AddressSpace& memory,
                                              std::span<const Instruction> block,
                                              const Registers& caller, unsigned index);
std::optional<std::uint64_t> result_of_getter(const AddressSpace& memory,
                                              std::span<const Instruction> body, Address self);
std::vector<unsigned> registers_in(const Instruction& instruction);
std::optional<unsigned> base_register_of(const Instruction& instruction);

}  // namespace vmcore::x86_64
