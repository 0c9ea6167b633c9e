#pragma once

#include <memory>
#include <vector>

#include "vmcore/cpu/cpu.hpp"

namespace vmcore::elf {

class InstructionDecoder;

/// Decodes the process's machine code. Not to be shared between threads.
class Disassembler {
 public:
  explicit Disassembler(const Process& process);
  ~Disassembler();

  /// Nothing if the core lacks the bytes.
  std::optional<Instruction> at(Address address) const;
  /// Those that start in `range`, as far as the core has them.
  std::vector<Instruction> in(AddressRange range) const;

 private:
  const AddressSpace& memory_;
  std::unique_ptr<const InstructionDecoder> decoder_;
};

}  // namespace vmcore::elf
