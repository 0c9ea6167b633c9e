#pragma once

#include <filesystem>
#include <memory>

#include "vmcore/base/log.hpp"
#include "vmcore/base/progress.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore {

class HeapGraph;
struct VmKind;

struct OpenOptions {
  std::filesystem::path sysroot;  ///< a copy of the other machine's or container's root
  std::filesystem::path libjvm;   ///< libjvm.so, or a JDK folder that holds it
  std::filesystem::path structs;  ///< a file that overrides the built-in manifest
  Log log;
  Progress progress = Progress::hidden;
  bool uses_cache = true;  ///< for the object graph of a large heap
  std::string class_path;  ///< jars and folders between colons, for a native image's field names
};

/// An open core. It owns everything that is read from it, and must outlive all of that.
class Dump {
 public:
  /// Throws InputError, with the cause and the remedy, if `core` is not a readable core.
  explicit Dump(const std::filesystem::path& core, OpenOptions options = {});
  ~Dump();
  Dump(const Dump&) = delete;
  Dump& operator=(const Dump&) = delete;

  const Process& process() const;
  /// Throws InputError if the process held no supported VM, or the VM's tables are lost.
  const Runtime& runtime() const;
  /// Kept for later questions. The first call says how many threads it may use.
  const HeapGraph& graph(unsigned jobs) const;
  /// What runtime() throws if the VM's tables are cut off, left out or damaged, so that only
  /// process() is left.
  std::optional<InputError> why_vm_is_lost() const;
  /// Whether that is so because the core is cut short, which no option can mend.
  bool has_lost_vm() const;
  /// Nothing if a back end reads the VM's threads. Otherwise what is known of the VM, which has no
  /// name if the process held none; native_summary() then tells how the process ended.
  std::optional<VmInfo> unsupported_vm() const;
  /// Null if the process held no known VM.
  const VmKind* vm_kind() const;
  /// Damage met so far in the file and the VM's shared structures. It bears on every answer.
  const Findings& findings() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vmcore
