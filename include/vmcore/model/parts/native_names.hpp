#pragma once

#include <optional>
#include <string>

#include "vmcore/memory/process.hpp"

namespace vmcore {

struct Frame;

/// What an address lies in.
enum class PlaceKind { object, heap, java_class, thread_stack, code, module, mapped, unmapped };

/// As JSON has it.
std::string_view name_of(PlaceKind kind);

/// Memory outside the Java heap that the VM knows the purpose of.
struct VmArea {
  AddressRange range;
  PlaceKind kind = PlaceKind::mapped;
  std::string description;
};

/// What the VM knows of its own memory, threads and functions.
class NativeNames {
 public:
  virtual ~NativeNames() = default;

  virtual std::optional<VmArea> area_at(Address address) const = 0;
  /// What the VM calls one of its own threads that run no Java code; empty for any other thread.
  virtual std::string vm_thread_name(const OsThread& thread) const = 0;
  /// The name of the VM's thread that runs this native function, if only its code has that name.
  virtual std::string_view thread_that_runs(const Frame& frame) const = 0;
  /// Whether a native frame is part of the VM's reporting of an error, and not of the error.
  virtual bool reports_error(const Frame& frame) const = 0;
};

}  // namespace vmcore
