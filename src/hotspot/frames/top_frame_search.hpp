#pragma once

#include "hotspot/frames/stack_walker.hpp"

namespace vmcore::hotspot {

/// Guesses the newest frame of a thread that was stopped in Java code. A CPU's subclass knows its
/// prologues and calls, and offers each guess to attempt().
class TopFrameSearch {
 public:
  TopFrameSearch(StackWalker& walker, const ThreadRecord& thread, const Registers& registers);
  virtual ~TopFrameSearch() = default;

  /// Returns whether a guess led to the outermost entry frame.
  bool run();

  /// Whether the newest method's caller was not where its frame says, so that some may be missing.
  bool passed_own_frame() const { return passed_own_frame_; }
  PhysicalFrames take_frames() { return std::move(best_); }

 protected:
  static constexpr std::uint64_t kCallAlignment = 16;

  // By where the pc is. Each returns whether one of its guesses was accepted.
  virtual bool in_interpreter() = 0;
  virtual bool in_generated_code() = 0;
  virtual bool in_leaf_call() = 0;
  virtual bool is_trampoline(Address /*stub*/) const { return false; }

  /// Accepts a guess whose walk reaches the outermost entry frame through exact call sites. `own`
  /// is the compiled method that the thread is in, where the guess is its caller.
  bool attempt(const FramePosition& guess, const std::optional<PhysicalFrame>& own = {});
  bool by_frame_pointers();
  /// The Java code or stub that called the C function which the thread is in, by unwind rules.
  std::optional<Registers> caller_of_native_frames() const;

  Address word(Address address) const {
    return memory_.try_read<Address>(address).value_or(Address());
  }
  Address general(std::size_t number) const { return Address(registers_.general.at(number)); }
  std::int64_t method_field(const CodeBlob& blob, std::string_view key) const;
  /// The caller, if a saved frame pointer is at `link` with the return address above it.
  FramePosition linked(Address link) const;
  bool owns_complete_frame() const;
  /// Whether no frame could fit between sp and the operand stack of the frame at fp.
  bool is_near_top() const;
  void use_bytecode_register(PhysicalFrame& frame) const;

  StackWalker& walker_;
  const FrameLayout& layout_;
  const AddressSpace& memory_;
  FramePosition here_;
  std::optional<PhysicalFrame> own_;  // the compiled method that the pc is in
  PhysicalFrames best_;

 private:
  FramePosition as_interpreted() const { return {here_.sp, here_.fp, walker_.interpreter().begin}; }
  bool is_interpreted(Address fp);
  bool by_scanning();
  /// An old return address can lie just where a frame would have it. The call instruction of the
  /// supposed caller gives that away if it leads to another method, or to the interpreter.
  bool calls_elsewhere(const PhysicalFrame& caller, const PhysicalFrame& callee);
  /// The same for an interpreted caller, by the name that its bytecode invokes.
  bool invokes_another(const PhysicalFrame& caller, const PhysicalFrame& callee) const;

  Capability fields_;
  const ThreadRecord& thread_;
  const Registers& registers_;
  bool passed_own_frame_ = false;
  std::uint64_t guesses_ = 0;
};

}  // namespace vmcore::hotspot
