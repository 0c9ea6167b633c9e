#include "vmcore/cpu/cpu.hpp"

#include <algorithm>
#include <array>

namespace vmcore {

extern const Cpu kX86_64;

std::span<const Cpu* const> supported_cpus() {
  static constexpr std::array kCpus{&kX86_64};
  return kCpus;
}

const Cpu* find_cpu(std::uint16_t elf_machine) {
  const std::span cpus = supported_cpus();
  const auto found = std::ranges::find(cpus, elf_machine, &Cpu::elf_machine);
  return found != cpus.end() ? *found : nullptr;
}

Registers Cpu::moved_to(Registers registers, Address pc, Address sp, Address fp) const {
  registers.cpu = this;
  registers.general[pc_register] = (registers.pc = code_address(pc)).value();
  registers.general[sp_register] = (registers.sp = sp).value();
  registers.general[fp_register] = (registers.fp = fp).value();
  return registers;
}

}  // namespace vmcore
