#pragma once

#include "vmcore/cpu/instruction.hpp"
#include "vmcore/model/frame.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore {

struct DisassembledLine {
  Instruction instruction;
  std::string callee;         ///< the name of what it calls, or jumps to outside this code
  std::vector<Frame> frames;  ///< its Java or C lines, innermost first, where those are recorded
};

struct Disassembly {
  Address address;
  std::string description;  ///< of that address, as whatis gives it
  std::vector<DisassembledLine> lines;
  std::uint64_t omitted = 0;  ///< instructions of the same method or function
};

/// Up to `most` instructions around `address`, of the method, stub or function that holds it.
/// `runtime` may be null. Throws InputError if the core lacks the code.
Disassembly disassemble(const Process& process, const Runtime* runtime, Address address,
                        std::uint64_t most, Findings& findings);

}  // namespace vmcore
