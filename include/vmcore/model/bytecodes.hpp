#pragma once

#include "vmcore/model/class_file.hpp"

// The bytecodes of the JVM specification. These functions throw CorruptData for any other.
namespace vmcore {

/// The length of the instruction at `bci`.
std::size_t instruction_bytes(Bytes code, std::size_t bci);

struct ListedBytecode {
  std::size_t bci = 0;
  std::string mnemonic;
  std::string operands;  ///< with what an index into the pool leads to
};

std::vector<ListedBytecode> list_bytecodes(Bytes code, const ConstantPool& pool);

}  // namespace vmcore
