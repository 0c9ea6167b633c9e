#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "vmcore/cpu/cpu.hpp"

namespace vmcore::elf {

struct NativeFrame {
  Address pc;
  Address sp;
  bool is_return = false;    ///< `pc` follows a call, and may lie past its function's end
  bool approximate = false;  ///< it, or a frame that it called, was found without unwind rules
  bool returns_from_signal = false;  ///< it is the one below a handler
};

/// A run of C and C++ frames. It ends with the thread's first function, or at generated code.
struct NativeStack {
  std::vector<NativeFrame> frames;         ///< innermost first
  std::vector<SignalFrame> signal_frames;  ///< of the handlers among them, innermost first
  /// Of each frame, if UnwindStart asks for them. Only those that calls preserve are right.
  std::vector<Registers> registers;
  std::optional<Registers> generated_caller;  ///< if generated code ended the run
  std::string broken_because;                 ///< empty if the run was followed to its end
  bool lacked_rules = false;                  ///< so a break is no sign of damage
};

/// Where to unwind from, and how far.
struct UnwindStart {
  Registers registers;
  bool is_return = false;  ///< the registers are a caller's, and not those of a stopped thread
  /// The thread jumped to an address that holds no code, so its return address is on top.
  bool is_wild_jump = false;
  Address limit{~std::uint64_t{0}};  ///< the run cannot reach this sp
  bool keeps_registers = false;
};

struct CodeLocation {
  std::string module;  ///< empty outside the libraries
  std::uint64_t module_offset = 0;
  std::string symbol;  ///< demangled; empty if none covers the address
  std::uint64_t symbol_offset = 0;
};

/// A line of C or C++, in a function that may be inlined into the next.
struct SourceFrame {
  std::string inlined_function;  ///< empty for the one that has the code
  std::string file;
  int line = 0;
};

/// The executable, the libraries and the vDSO of a process. Their unwind rules and symbols are read
/// on first use, from the core or from files proven to match it. Safe to share between threads.
class NativeCode {
 public:
  explicit NativeCode(const Process& process);
  ~NativeCode();

  NativeStack unwind(const UnwindStart& start) const;
  /// The signal handlers that `thread` is in, innermost first. They are found by unwinding, so what
  /// a handled fault left on the stack is not among them.
  std::vector<SignalFrame> signal_frames(const OsThread& thread) const {
    return unwind({thread.registers}).signal_frames;
  }

  CodeLocation locate(const NativeFrame& frame) const;
  /// Innermost first; empty if the library has no DWARF.
  std::vector<SourceFrame> source_of(const NativeFrame& frame) const;
  /// By its symbol, or else by its unwind rules; empty if it has neither.
  AddressRange function_at(Address pc) const;
  /// The name that a library asked the loader for, if `instruction` calls or jumps to that.
  std::string import_called_by(const Instruction& instruction) const;
  /// The address of a symbol of `module`, by its mangled name.
  std::optional<Address> find_symbol(const Module& module, std::string_view name) const;
  /// Empty if there is no such symbol.
  AddressRange extent_of_symbol(const Module& module, std::string_view name) const;

 private:
  struct Image;
  class Walk;
  class CallerGuess;
  const Image* image_at(Address address) const;

  const Process& process_;
  Address vdso_;
  std::map<Address, const Module*> libraries_;
  mutable std::mutex mutex_;
  mutable std::map<Address, std::unique_ptr<const Image>> images_;
};

/// "std::runtime_error" for "St13runtime_error", as a std::type_info has it.
std::string demangle_type(std::string_view name);

}  // namespace vmcore::elf
