#pragma once

#include "vmcore/model/crash.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore {

/// One run of a JIT compiler.
struct CompileTask {
  std::shared_ptr<const Method> method;
  std::string_view compiler;  ///< "C1", "C2" or "JVMCI"
  int id = 0;
  int tier = 0;
  std::optional<int> osr_bci;  ///< of the loop at which the code takes over from the interpreter
  std::string exclude_option;  ///< keeps the VM from compiling the method
};

enum class CodeKind { compiled_method, native_wrapper, interpreter, stub };

/// A piece of machine code that the VM generated.
struct GeneratedCode {
  CodeKind kind = CodeKind::stub;
  AddressRange instructions;
  std::string name;         ///< such as "StubRoutines::jbyte_arraycopy"
  std::string description;  ///< completes the sentence "the address is in ..."
  std::optional<CompileTask> task;
};

/// Reads the VM's generated code. Not to be shared between threads.
class CodeReader {
 public:
  virtual ~CodeReader() = default;

  virtual std::optional<GeneratedCode> code_at(Address address) = 0;
  /// The methods, innermost first, that the compiler noted for the code which ends at `pc`.
  virtual std::vector<Frame> frames_at(Address pc) = 0;
  /// Nothing unless it is a compiler's thread, and at work.
  virtual std::optional<CompileTask> task_of(const JavaThread& thread) = 0;
  /// The C function that a native method is bound to.
  virtual Address native_function_of(const Method& method) = 0;
  /// "null check", for example, if the VM causes this fault on purpose and its handler would have
  /// gone on. Empty for any other.
  virtual std::string_view intended_fault(const Crash& crash, const JavaThread& thread) = 0;
};

}  // namespace vmcore
