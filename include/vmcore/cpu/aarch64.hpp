#pragma once

#include "vmcore/memory/address_space.hpp"

// What native stacks and a VM's frames both need to know of aarch64.
namespace vmcore::aarch64 {

inline constexpr std::uint64_t kInstructionBytes = 4;

// DWARF numbers. That of any other register xN is N.
inline constexpr unsigned kFp = 29;
inline constexpr unsigned kLr = 30;
inline constexpr unsigned kSp = 31;
inline constexpr unsigned kPc = 32;

/// An instruction, as it is encoded.
struct Opcode {
  std::uint32_t bits = 0;

  /// One that is undefined, if the memory cannot be read.
  static Opcode at(const AddressSpace& memory, Address pc) {
    return {pc.value() % kInstructionBytes == 0 ? memory.try_read<std::uint32_t>(pc).value_or(0)
                                                : 0};
  }

  bool is(std::uint32_t pattern, std::uint32_t mask = ~0U) const {
    return (bits & mask) == pattern;
  }
  std::uint64_t field(unsigned lowest, unsigned width) const {
    return bits >> lowest & ((1U << width) - 1);
  }
  /// In two's complement.
  std::uint64_t signed_field(unsigned lowest, unsigned width) const {
    const std::uint64_t sign = std::uint64_t{1} << (width - 1);
    return (field(lowest, width) ^ sign) - sign;
  }

  bool is_direct_call() const { return is(0x94000000, 0xfc000000); }
  /// bl, blr, or one of the kinds of blr that authenticate.
  bool is_call() const { return is_direct_call() || is(0xd63f0000, 0xfeff0000); }
  /// b or br.
  bool is_jump() const { return is(0x14000000, 0xfc000000) || is(0xd61f0000, 0xfeff0000); }
  bool is_return() const { return is(0xd65f0000, 0xffff0000); }
  /// nop, bti, and those that sign or authenticate the link register.
  bool is_hint() const { return is(0xd503201f, 0xfffff01f); }
};

}  // namespace vmcore::aarch64
