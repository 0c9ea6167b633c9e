#pragma once

#include "openj9/classes/methods.hpp"

namespace vmcore::openj9 {

/// The interpreter's registers, as a thread or a continuation has saved them.
struct StackState {
  Address pc;
  Address literals;
  Address sp;
  Address arguments;           ///< arg0EA: the first argument, which the other locals lie below
  Address called_by_compiled;  ///< j2iFrame
  AddressRange stack;
  Address monitor_records;
};

/// `owner` is "J9VMThread" or "J9VMContinuation", which have the same fields for this.
StackState read_stack_state(const Capability& fields, const StructPtr& record,
                            std::string_view owner);

struct StackFrame {
  /// Null for a frame of the VM's own, and for a hidden one.
  std::shared_ptr<const MethodRecord> method;
  std::uint64_t bci = 0;
  AddressRange operands;
  AddressRange locals;  ///< with the hidden slot; the first is the highest
  /// How many calls from native code lie between it and the newest frame.
  std::uint32_t call_ins = 0;
};

/// Thrown where a walk comes to a frame of the JIT, whose layout only its metadata tells.
class CompiledFrames : public InputError {
 public:
  CompiledFrames();
};

/// Walks the Java stack of OpenJ9's interpreter, which is apart from the native one.
class StackWalker {
 public:
  explicit StackWalker(const Vm& vm);

  /// Adds frames, the newest first, until it throws.
  void walk(StackState state, std::vector<StackFrame>& frames);

 private:
  /// These return the frame's last word, and whether compiled code called it.
  std::pair<Address, bool> read_special(const StackState& state, StackFrame& frame);
  std::pair<Address, bool> read_bytecoded(const StackState& state, StackFrame& frame);

  const Vm& vm_;
  Capability fields_;
  Methods methods_;
  Address call_in_pc_;
  Address placeholder_pc_;
  // Where the caller's registers are, from a frame's last word.
  std::uint64_t saved_pc_below_;
  std::uint64_t saved_literals_below_;
  std::uint64_t last_special_pc_;
  Address compiled_callout_pc_;
  std::uint64_t hidden_tag_;
};

}  // namespace vmcore::openj9
