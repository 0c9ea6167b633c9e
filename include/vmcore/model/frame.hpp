#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vmcore/base/address.hpp"
#include "vmcore/model/frame_value.hpp"
#include "vmcore/model/method.hpp"

namespace vmcore {

enum class FrameKind { interpreted, compiled, native_method, native };

std::string_view name_of(FrameKind kind);

/// Where the code of a native frame lies.
struct NativeLocation {
  std::string symbol;  ///< demangled; empty if there is none
  std::uint64_t symbol_offset = 0;
  std::string module;  ///< the file's path
  std::uint64_t module_offset = 0;
  std::string source_file;  ///< with the frame's `line` and `inlined`, where the library has DWARF
};

/// A dump of virtual threads has millions of these, so what few of them need lies elsewhere.
struct Frame {
  FrameKind kind = FrameKind::interpreted;
  bool approximate = false;  ///< guessed, where the VM keeps no exact record
  bool inlined = false;
  bool deoptimized = false;        ///< compiled, and will go on in the interpreter when it resumes
  bool in_virtual_thread = false;  ///< on a carrier, belongs to the mounted thread
  Address pc;
  /// Grows from the innermost frame outward. Inlined frames share that of their physical frame.
  Address sp;
  std::optional<int> line;

  // Java frames.
  std::shared_ptr<const Method> java_method;
  std::optional<int> bci;
  std::vector<FrameMonitor> monitors;  ///< innermost first
  std::vector<FrameValue> locals;      ///< only with StackOptions::with_values
  std::vector<FrameValue> stack;       ///< the same; the operand stack from its bottom

  // Native frames.
  std::shared_ptr<const NativeLocation> native_location;
  /// Set in the frame below a signal handler. It is zero if the handler was not told the signal.
  std::optional<int> signal;

  /// For a native frame, one without names.
  const Method& method() const;
  /// For a Java frame, one without names.
  const NativeLocation& native() const;
};

/// "libfoo.so"; empty for a Java frame or generated code.
std::string_view module_name(const Frame& frame);
/// "a.Codec.encode(Codec.java:41)", or for a native frame "encode+0x1c (libfoo.so+0x111c)".
std::string frame_name(const Frame& frame);
/// The same without the package: "Codec.encode(Codec.java:41)".
std::string short_frame_name(const Frame& frame);

}  // namespace vmcore
