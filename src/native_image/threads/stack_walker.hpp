#pragma once

#include "native_image/code/code_info.hpp"
#include "native_image/threads/thread_list.hpp"
#include "vmcore/cpu/signal_frame.hpp"

namespace vmcore::native_image {

struct PhysicalFrame {
  Address pc;
  AddressRange extent;  ///< from its sp to its caller's
  CodeEntry entry;
  bool is_at_site = true;   ///< otherwise `entry` has no record or stack map for this place
  bool is_guessed = false;  ///< it was found by a search of the stack
  /// It or a callee is guessed. Calls that are over may have left several frames behind.
  bool may_be_stale = false;
};

struct WalkedStack {
  std::vector<PhysicalFrame> frames;  ///< innermost first
  /// Of a thread that was running Java code, which may hold references anywhere from their sp on.
  std::optional<Registers> registers;
  std::vector<Registers> native_callers;
  std::string broken_because;
  bool is_cut_off = false;  ///< it broke for lack of memory in the core
  bool is_sound = false;    ///< it broke where a healthy stack can
};

/// Starts where the fault happened, for a thread that is in the VM's handler.
WalkedStack walk_stack(const Vm& vm, const IsolateThread& thread);

/// Nothing unless the thread is in the VM's handler of SIGSEGV or SIGBUS.
std::optional<SignalFrame> find_handled_fault(const Vm& vm, const IsolateThread& thread);

}  // namespace vmcore::native_image
