#pragma once

#include "hotspot/code/methods.hpp"

namespace vmcore::hotspot {

/// A call as the class file names it.
struct CallSite {
  int bci = 0;
  std::string class_name;
  std::string name;
  std::string signature;
};

/// An invokevirtual, invokespecial, invokestatic or invokeinterface, as the VM has rewritten it.
struct Invoke {
  int bci = 0;
  std::uint16_t cache_index = 0;
};

std::vector<Invoke> find_invokes(Cursor bytecodes);

/// Reads which methods a method calls.
class CallSites {
 public:
  explicit CallSites(const Vm& vm) : vm_(vm), fields_(vm.capability("call_sites")) {}

  std::vector<CallSite> of(const MethodRecord& method) const;
  std::vector<Address> methods_of(const JavaClass& java_class) const;
  /// The class's own method of that name and signature, if it has ever run; else null.
  Address implementation(const JavaClass& java_class, const CallSite& call) const;

 private:
  std::uint16_t pool_index(const StructPtr& pool, std::uint16_t cache_index) const;
  StructPtr pool_entry(const StructPtr& pool, std::uint16_t index) const;
  std::string pool_class_name(const StructPtr& pool, std::uint16_t index) const;

  const Vm& vm_;
  Capability fields_;
};

}  // namespace vmcore::hotspot
