#pragma once

#include <map>

#include "hotspot/vm.hpp"
#include "vmcore/model/class_file.hpp"

namespace vmcore::hotspot {

/// Undoes what the Rewriter, the interpreter and a debugger have done to a class's bytecodes.
class OriginalBytecodes {
 public:
  OriginalBytecodes(const Vm& vm, const Capability& fields, const StructPtr& klass,
                    const ConstantPool& pool);

  std::vector<std::uint8_t> of(AddressRange bytecodes, const ClassMember& method) const;

 private:
  /// Where the VM keeps the pool's index for each of its own.
  struct IndexTable {
    Address first;
    std::uint64_t stride = 0;
    std::uint64_t count = 0;
  };

  IndexTable table_of(const Capability& fields, const StructPtr& cache, std::string_view entry,
                      std::string_view array) const;
  std::uint16_t pool_index(const IndexTable& table, std::uint64_t index) const;
  void restore_operand(std::span<std::uint8_t> instruction, bool is_quick_ldc) const;

  const Vm& vm_;
  const ConstantPool& pool_;
  bool is_rewritten_ = false;
  IndexTable fields_;
  IndexTable methods_;
  IndexTable call_sites_;
  IndexTable constants_;
  /// The opcodes that breakpoints replaced, by the method's name and descriptor, and the bci.
  std::map<std::array<std::int64_t, 3>, std::uint8_t> breakpoints_;
};

}  // namespace vmcore::hotspot
