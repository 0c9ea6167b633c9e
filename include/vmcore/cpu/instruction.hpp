#pragma once

#include <string>

#include "vmcore/base/address.hpp"

namespace vmcore {

enum class ControlFlow { next, call, jump };

struct Instruction {
  AddressRange range;
  std::string text;  ///< as gdb and hsdis spell it; "(bad)" for bytes that are none
  ControlFlow flow = ControlFlow::next;  ///< a return is a jump
  Address target;                        ///< of a direct call or jump
  Address data;                          ///< what an operand that is relative to the pc names
};

}  // namespace vmcore
