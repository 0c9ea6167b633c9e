#pragma once

#include "vmcore/analysis/whatis.hpp"

namespace vmcore {

struct CrashScene;

struct RegisterMeaning {
  unsigned number = 0;  ///< in Registers::general
  Place place;
  bool is_operand = false;  ///< of the failing instruction
};

struct StackWord {
  std::uint64_t offset = 0;  ///< from the stack pointer
  Place place;
};

/// What the failing thread had at hand. Words that point to nothing are left out.
struct FaultContext {
  std::string instruction;                 ///< empty if the core lacks the code
  std::vector<RegisterMeaning> registers;  ///< the instruction's operands first
  std::vector<StackWord> stack;
};

/// `runtime` is null for a process whose VM cannot be read.
FaultContext read_fault_context(const Process& process, const Runtime* runtime,
                                const CrashScene& scene, Findings& findings);

}  // namespace vmcore
