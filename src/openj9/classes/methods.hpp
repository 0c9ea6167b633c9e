#pragma once

#include "openj9/vm.hpp"
#include "vmcore/model/frame.hpp"

namespace vmcore::openj9 {

struct MethodRecord : Method {
  struct Handler {
    std::uint32_t start, end, target;
  };

  const JavaClass* owner = nullptr;
  std::vector<Handler> handlers;
  std::uint32_t local_slots = 0;  ///< with the arguments
  bool has_hidden_slot = false;   ///< after the locals, for its lock or its receiver
};

/// Reads each J9Method once. Not to be shared between threads.
class Methods {
 public:
  explicit Methods(const Vm& vm) : vm_(vm), fields_(vm.capability("methods")) {}

  /// Throws CorruptData.
  const std::shared_ptr<const MethodRecord>& at(Address method);
  /// The one whose bytecodes hold `pc`; null if there is none. The first call lists every method.
  std::shared_ptr<const MethodRecord> containing(Address pc);

 private:
  MethodRecord read(const StructPtr& method) const;
  void list_methods_of(const JavaClass& owner);
  StructPtr rom_method_of(const StructPtr& method) const;
  AddressRange bytecodes_of(const StructPtr& method) const;
  bool has_modifier(const StructPtr& rom, std::string_view flag) const;
  std::string source_file_of(const JavaClass& owner) const;
  Address read_up_to_debug_info(const StructPtr& rom, MethodRecord& record) const;
  std::vector<LineStart> read_lines(const StructPtr& debug_info) const;

  const Vm& vm_;
  Capability fields_;
  std::unordered_map<Address, std::shared_ptr<const MethodRecord>> known_;
  std::vector<std::pair<Address, Address>> by_bytecodes_;
};

/// `bci` counts for nothing in a native method.
Frame java_frame(const std::shared_ptr<const MethodRecord>& method, std::uint64_t bci);

}  // namespace vmcore::openj9
