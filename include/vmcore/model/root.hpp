#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "vmcore/base/address.hpp"

namespace vmcore {

/// How strongly a reference keeps its object alive, strongest first.
enum class Strength : std::uint8_t { strong, soft, weak, finalizer, phantom };

std::string_view name_of(Strength strength);

enum class RootKind : std::uint8_t {
  system_class,    ///< the mirror of a class that is never unloaded
  frame,           ///< a value in a frame on a platform thread's stack
  virtual_thread,  ///< a value in a frame that a virtual thread keeps in the heap
  thread,          ///< a Thread object, or what the VM holds for that thread
  monitor,
  jni_local,
  jni_global,
  vm,  ///< the VM's own storages and tables
};

inline constexpr std::array<std::string_view, 8> kRootKindNames{
    "system_class", "frame",     "virtual_thread", "thread",
    "monitor",      "jni_local", "jni_global",     "vm"};
std::string_view name_of(RootKind kind);

/// A reference from outside the objects' fields.
struct Root {
  RootKind kind = RootKind::vm;
  Address object;
  Address slot;  ///< where it is stored; null for a register
  /// Who holds it, in words: a thread's, class's or storage's name.
  std::string owner;
  Address thread;  ///< the java.lang.Thread that it belongs to, if any
  /// For a frame or its monitor: an index into that thread's JavaThread::frames.
  std::optional<std::uint32_t> frame;
  std::string method;  ///< that frame, as "a.Codec.encode"
  Strength strength = Strength::strong;
  /// A word that may be a reference. It counts only if an object starts where it points.
  bool conservative = false;
  /// It belongs to a virtual thread, whose objects lead to it too. It holds only while `thread` is
  /// reachable from the other roots.
  bool in_heap = false;
};

}  // namespace vmcore
