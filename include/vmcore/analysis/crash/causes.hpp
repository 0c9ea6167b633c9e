#pragma once

#include "vmcore/model/parts/code_reader.hpp"

namespace vmcore {

/// An access to a part of a mapping that its file no longer has.
struct MappedFileFault {
  const Module* file = nullptr;
  std::uint64_t offset = 0;
};

struct UnloadedLibrary {
  std::string path;                 ///< empty if the core no longer has it
  bool is_key_destructor = false;   ///< the C library called it for a thread's pthread key
  std::string last_unloaded_by_vm;  ///< as its event log has it, with its class loader
  bool is_certain = true;  ///< otherwise the code may have been generated, and then unmapped
};

struct JniMisuse {
  std::string function;
  std::string argument;  ///< "NULL as its object"; empty if it cannot be told which is bad
  std::string library;   ///< the file name of the caller; empty if it is not known
  std::string caller;    ///< its function; may be empty
  std::string
      failed_lookup;  ///< the error of FindClass or the like, if that was its last exception
};

struct CxxException {
  std::string type;  ///< empty if the core lacks it
  std::optional<std::string> what;
};

struct ExitingThread {
  std::string name;
  std::string java_caller;  ///< the thread that asked for it with System.exit; may be empty
};

/// A fault that the VM makes on purpose, but that its handler never got.
struct StolenFault {
  std::string_view purpose;
  std::optional<Frame> handler;  ///< the one that got it, if that is still on the stack
  bool was_handled = false;
  bool is_in_python = false;  ///< the process embeds the VM in that
};

struct AgentFailure {
  std::string agent;  ///< its class or jar; may be empty
  std::string exception;
  std::optional<std::string> message;
  std::optional<Frame> thrown_at;
};

/// The evidence for why a thread crashed. Each is absent unless the core shows it.
struct CrashCauses {
  std::optional<CompileTask> compiling;  ///< what the thread, a compiler's, was working on
  std::optional<CompileTask> running;    ///< the compilation whose code it crashed in
  std::optional<MappedFileFault> mapped_file;
  const Module* rewritten_library = nullptr;
  std::optional<UnloadedLibrary> unloaded_library;
  std::optional<JniMisuse> jni_misuse;
  std::optional<CxxException> uncaught_exception;
  std::optional<ExitingThread> exiting_thread;
  std::optional<StolenFault> stolen_fault;
  std::optional<AgentFailure> agent_failure;
};

}  // namespace vmcore
