#include "vmcore/cpu/cpu.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace vmcore {

extern const Cpu kAarch64;
extern const Cpu kX86_64;

std::span<const Cpu* const> supported_cpus() {
  static constexpr std::array kCpus{&kX86_64, &kAarch64};
  return kCpus;
}

const Cpu* find_cpu(std::uint16_t elf_machine) {
  const std::span cpus = supported_cpus();
  const auto found = std::ranges::find(cpus, elf_machine, &Cpu::elf_machine);
  return found != cpus.end() ? *found : nullptr;
}

Cpu Cpu::with_addresses_of(const AddressSpace& memory) const {
  Cpu cpu = *this;
  // The first thread's stack lies near the end of the addresses. Only damage is beyond any
  // kernel's.
  constexpr std::uint64_t kEndOfAddresses = 1ULL << 52;
  std::uint64_t highest = 0;
  for (const Segment& segment : memory.segments()) {
    if (segment.range.end.value() <= kEndOfAddresses) highest = segment.range.end.value() - 1;
  }
  if (signature_bits == 0 || highest == 0) return cpu;
  const std::uint64_t above_addresses = ~(~0ULL >> std::countl_zero(highest | 1));
  cpu.signature_bits = above_addresses & ~0ULL >> std::countl_zero(signature_bits);
  return cpu;
}

Registers Cpu::moved_to(Registers registers, Address pc, Address sp, Address fp) const {
  registers.cpu = this;
  registers.general[pc_register] = (registers.pc = code_address(pc)).value();
  registers.general[sp_register] = (registers.sp = sp).value();
  registers.general[fp_register] = (registers.fp = fp).value();
  return registers;
}

}  // namespace vmcore
