#pragma once

#include <string>
#include <vector>

#include "vmcore/base/finding.hpp"
#include "vmcore/memory/process.hpp"
#include "vmcore/model/frame.hpp"

namespace vmcore {

struct JavaThread {
  std::string name;
  std::int32_t tid = 0;  ///< the operating system's id
  std::string state;     ///< as java.lang.Thread.State names it
  bool is_virtual = false;
  Address address;  ///< of the VM's own record of the thread
  Address object;   ///< the java.lang.Thread
  AddressRange stack;
  const OsThread* os_thread = nullptr;  ///< its registers, if the core has them

  std::vector<Frame> frames;  ///< Java frames, innermost first
  /// The pc, sp and fp of each native caller of Java code, innermost first.
  std::vector<Registers> native_callers;
  std::string broken_because;  ///< empty if the stack was followed to its end
};

struct StackOptions {
  bool with_values = false;
};

/// Reads a VM's Java threads. A damaged thread is recorded and costs no other.
class ThreadReader {
 public:
  virtual ~ThreadReader() = default;

  virtual std::vector<JavaThread> platform_threads(const StackOptions& options, unsigned jobs,
                                                   Findings& findings) const = 0;
};

}  // namespace vmcore
