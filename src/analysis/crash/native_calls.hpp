#pragma once

#include <map>

#include "vmcore/elf/disassembler.hpp"
#include "vmcore/elf/native_code.hpp"
#include "vmcore/model/frame.hpp"

namespace vmcore {

/// The code of one C function, and what can be read from it about the calls that it makes.
class NativeFunction {
 public:
  /// The one that holds `pc`. It has no instructions if the core lacks them.
  NativeFunction(const Process& process, const elf::NativeCode& code, Address pc);

  const std::vector<Instruction>& instructions() const { return instructions_; }
  /// An argument of the call that returns to `caller.pc`; nothing if its value is gone.
  std::optional<std::uint64_t> argument(const Registers& caller, unsigned index) const;

 private:
  const Process& process_;
  std::vector<Instruction> instructions_;
};

/// Finds the names that threads gave themselves. The kernel leaves those out of a core, so each is
/// read from the call of pthread_setname_np or prctl in a function that the thread is still in.
class ThreadNamer {
 public:
  ThreadNamer(const Process& process, const elf::NativeCode& code)
      : process_(process), code_(code) {}

  /// Empty if there is none.
  std::string name_of(const OsThread& thread);

 private:
  struct NamingCall {
    NativeFunction function;
    Address return_address;
    bool is_prctl = false;
  };

  std::optional<NamingCall> find_naming_call(Address pc) const;

  const Process& process_;
  const elf::NativeCode& code_;
  std::map<Address, std::optional<NamingCall>> calls_;  // by the frame's pc
};

/// `own_name`, or else what a thread that has none is called.
std::string name_native_thread(const Process& process, const OsThread& thread,
                               const std::string& own_name);

Frame native_frame_at(const elf::CodeLocation& location, const elf::NativeFrame& native,
                      const elf::SourceFrame& source = {});

/// The C string at `address`, if it is readable text with at most `most_bytes`.
std::optional<std::string> readable_text_at(const AddressSpace& memory, Address address,
                                            std::size_t most_bytes);

}  // namespace vmcore
