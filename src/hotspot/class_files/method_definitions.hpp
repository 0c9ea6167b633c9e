#pragma once

#include "hotspot/class_files/original_bytecodes.hpp"
#include "hotspot/code/methods.hpp"

namespace vmcore::hotspot {

/// The methods that a class file gave a class. Not to be shared between threads.
class MethodDefinitions {
 public:
  MethodDefinitions(const Vm& vm, const Capability& fields, const StructPtr& klass);

  /// In the order of the class file, as far as the VM lets that be known.
  const std::vector<const MethodRecord*>& records() const { return records_; }
  std::vector<ClassMember> restore(ConstantPool& pool) const;

  static std::uint16_t access_of(const MethodRecord& method);

 private:
  std::string code_attribute(const MethodRecord& method, Bytes code, ConstantPool& pool) const;

  const Vm& vm_;
  const Capability& fields_;
  StructPtr klass_;
  Methods methods_;
  std::vector<const MethodRecord*> records_;
};

}  // namespace vmcore::hotspot
