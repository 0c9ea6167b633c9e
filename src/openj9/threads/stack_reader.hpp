#pragma once

#include "openj9/classes/live_locals.hpp"
#include "openj9/threads/stack_walker.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore::openj9 {

/// A stack, as far as it could be walked.
struct WalkedStack {
  StackState state;
  std::vector<StackFrame> frames;
  /// The index in JavaThread::frames of the first of `frames` that has a method.
  std::size_t first_index = 0;
  bool is_in_heap = false;  ///< it is a virtual thread's
  bool has_compiled_frames = false;
};

/// Turns stacks into a thread's frames, with their locks and values. For one thread only.
class StackReader {
 public:
  StackReader(const Vm& vm, const StackOptions& options)
      : vm_(vm),
        fields_(vm.capability("stacks")),
        options_(options),
        walker_(vm),
        liveness_(vm.memory()) {}

  /// Adds to `thread.frames`. A stack that `may_be_stale` gives approximate frames, and no damage.
  WalkedStack read(const StackState& state, bool may_be_stale, JavaThread& thread,
                   Findings& damage);

 private:
  FrameValue reference_at(Address slot, int index) const;
  FrameValue guess_at(Address slot, int index) const;
  void add_method_lock(const StackFrame& walked, Frame& frame) const;
  void add_entered_locks(const WalkedStack& stack, JavaThread& thread) const;
  void add_values(const StackFrame& walked, AddressRange stack, Frame& frame);

  const Vm& vm_;
  Capability fields_;
  StackOptions options_;
  StackWalker walker_;
  LocalLiveness liveness_;
};

/// The class of the object at `address`; none unless there is one.
ObjectType type_at(const Vm& vm, Address address);

}  // namespace vmcore::openj9
