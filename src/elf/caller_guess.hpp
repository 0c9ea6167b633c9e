#pragma once

#include "vmcore/elf/native_code.hpp"

namespace vmcore::elf {

/// Finds the caller of code without unwind rules, as in a library that is neither in the core nor
/// here. A stack is full of the return addresses of calls that are over, so one counts only if the
/// call before it can have led to this function.
class NativeCode::CallerGuess {
 public:
  CallerGuess(const NativeCode& code, const UnwindStart& callee);

  std::optional<Registers> find() const;

 private:
  enum class Call { impossible, possible, certain };

  Call call_before(Address return_address) const;
  /// The caller, if `link` holds a saved frame pointer with a return address above it.
  std::optional<Registers> by_link(Address link) const;

  const NativeCode& code_;
  const Cpu& cpu_;
  const AddressSpace& memory_;
  const UnwindStart& callee_;
  const Image* image_;
  Address function_;               // null if it has no symbol
  bool is_native_method_ = false;  // so Java code called it, and the run ends
};

/// The context of a signal, if `return_address` is where its handler returns to.
std::optional<SignalFrame> signal_frame_at(const Process& process, Address return_address,
                                           Address sp);

}  // namespace vmcore::elf
