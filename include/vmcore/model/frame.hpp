#pragma once

#include <optional>
#include <string>

#include "vmcore/base/address.hpp"

namespace vmcore {

enum class FrameKind { interpreted, compiled, native_method, native };

struct Frame {
  FrameKind kind = FrameKind::interpreted;
  Address pc;
  /// Grows from the innermost frame outward. Inlined frames share that of their physical frame.
  Address sp;
  bool approximate = false;  ///< guessed, where the VM keeps no exact record

  // Java frames.
  std::string class_name;
  std::string method;
  std::string file;
  std::optional<int> line;
  std::optional<int> bci;
  bool inlined = false;

  // Native frames.
  std::string symbol;  ///< demangled; empty if there is none
  std::uint64_t symbol_offset = 0;
  std::string module;  ///< the file's path
  std::uint64_t module_offset = 0;
};

}  // namespace vmcore
