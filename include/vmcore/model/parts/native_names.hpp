#pragma once

#include <optional>
#include <string>

#include "vmcore/memory/process.hpp"

namespace vmcore {

struct Frame;
struct JavaClass;

/// What an address lies in.
enum class PlaceKind {
  object,
  heap,
  java_class,
  thread_stack,
  code,
  module,
  mapped,
  unmapped,
  method,
  symbol,
  thread,
  jni_reference
};

/// As JSON has it.
std::string_view name_of(PlaceKind kind);

/// Memory outside the Java heap that the VM knows the purpose of.
struct VmArea {
  AddressRange range;
  PlaceKind kind = PlaceKind::mapped;
  std::string description;
  Address thread;  ///< the VM's record of the one it belongs to, whose name is then to be added
};

/// What the VM knows of its own memory, threads and functions.
class NativeNames {
 public:
  virtual ~NativeNames() = default;

  virtual std::optional<VmArea> area_at(Address address) const = 0;
  /// The class that a compressed class pointer stands for; null for any other number.
  virtual const JavaClass* class_of_compressed_pointer(std::uint64_t /*number*/) const {
    return nullptr;
  }
  /// What the VM calls one of its own threads that run no Java code; empty for any other thread.
  virtual std::string vm_thread_name(const OsThread& thread) const = 0;
  /// The VM's record of such a thread; null if that is not certain.
  virtual Address vm_thread_record(const OsThread& /*thread*/) const { return {}; }
  /// The name of the VM's thread that runs this native function, if only its code has that name.
  virtual std::string_view thread_that_runs(const Frame& /*frame*/) const { return {}; }
  /// Whether a native frame is part of the VM's reporting of an error, and not of the error.
  virtual bool reports_error(const Frame& frame) const = 0;
};

}  // namespace vmcore
