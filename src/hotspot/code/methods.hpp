#pragma once

#include <map>
#include <unordered_map>

#include "hotspot/code/reference_locals.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// What a Method* and its ConstMethod say.
struct MethodRecord : Method, std::enable_shared_from_this<MethodRecord> {
  Address const_method;
  Address pool;
  std::uint16_t access = 0;
  std::uint16_t flags = 0;  ///< the ConstMethod's
  unsigned max_locals = 0;
  unsigned max_stack = 0;
  unsigned parameter_slots = 0;
};

/// What a class file says of a local variable.
struct LocalVariable {
  unsigned slot = 0;
  int start_bci = 0;
  int end_bci = 0;
  std::string name;
  std::string type;
  JavaKind kind = JavaKind::reference;
  /// False for a parameter known only from the signature, whose slot may since have been reused.
  bool declared = true;
};

/// Reads each Method once. Not to be shared between threads.
class Methods {
 public:
  Methods(const Vm& vm, unsigned stream_bias);

  const MethodRecord& at(Address address);
  /// The variable in each local slot at `bci`; null where none is known.
  std::vector<const LocalVariable*> variables_at(const MethodRecord& method, int bci);
  /// See find_reference_locals(). For a native method, its parameters that are references.
  const std::optional<LocalSet>& reference_locals(const MethodRecord& method, int bci);
  /// What follows the bytecodes in a ConstMethod.
  Cursor tables(const MethodRecord& method, std::vector<std::uint8_t>& scratch) const;

 private:
  MethodRecord read(Address address) const;
  std::string read_descriptor(const MethodRecord& method) const;
  void read_names(MethodRecord& method) const;
  std::vector<LocalVariable> read_parameters(const MethodRecord& method) const;
  std::vector<LocalVariable> read_variables(const MethodRecord& method) const;

  const Vm& vm_;
  Capability fields_;
  unsigned stream_bias_;
  std::unordered_map<Address, std::shared_ptr<const MethodRecord>> methods_;
  std::unordered_map<Address, std::vector<LocalVariable>> variables_;
  std::map<std::pair<Address, int>, std::optional<LocalSet>> reference_locals_;
};

}  // namespace vmcore::hotspot
