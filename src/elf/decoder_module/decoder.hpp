#pragma once

#include <array>
#include <cstdint>
#include <span>

// The interface of the module that holds LLVM's disassembler; cmake/Disassembler.cmake says why.
namespace vmcore::elf {

struct DecodedInstruction {
  std::uint64_t bytes = 0;
  bool is_call = false;
  bool is_jump = false;
  std::uint64_t target = 0;
  std::uint64_t data = 0;
  std::array<char, 256> text{};  ///< empty for bytes that are no instruction
};

class InstructionDecoder {
 public:
  virtual ~InstructionDecoder() = default;
  virtual DecodedInstruction decode(std::span<const std::uint8_t> code,
                                    std::uint64_t address) const = 0;
};

/// The module's only export. The caller owns the result.
extern "C" __attribute__((visibility("default"))) InstructionDecoder* vmcore_new_decoder(
    const char* triple, const char* features);

}  // namespace vmcore::elf
