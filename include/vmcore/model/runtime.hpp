#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vmcore/base/datum.hpp"
#include "vmcore/base/finding.hpp"
#include "vmcore/layout/field_table.hpp"
#include "vmcore/memory/process.hpp"
#include "vmcore/model/gc_state.hpp"
#include "vmcore/model/heap.hpp"
#include "vmcore/model/java_class.hpp"
#include "vmcore/model/slot.hpp"

namespace vmcore {

struct VmInfo {
  std::string name;
  std::string version;  ///< as the property java.vm.version gives it
  int major = 0;        ///< the Java release: 8, 11, 17...
  std::string collector;
  std::string build;
};

struct CommandLine {
  std::vector<std::string> jvm_args;
  std::string java_command;  ///< the main class or jar, with its arguments
};

/// A flag, property or counter.
struct Setting {
  std::string name;
  Datum value;
  std::string origin;  ///< for a flag that is not at its default, what set it
};

struct Crash;
struct Frame;
class FlightRecorder;
class Integrity;
class ObjectLinks;
class ThreadReader;

/// How much of its VM a back end reads. Each level includes those before it.
enum class Coverage {
  classes,  ///< the VM's identity and structures, its classes, and the objects that they lead to
  whole,    ///< also the heap, the threads and the crash
};

/// What a hot loop needs to read references and arrays by itself. The address is
/// `base + (stored << shift)`, unless the collector has moved the object: read_value() knows.
struct ReferenceFormat {
  unsigned bytes = kWord;
  std::uint64_t base = 0;
  unsigned shift = 0;
  std::uint64_t alignment = kWord;
  std::uint64_t array_length_offset = 0;
};

struct ObjectHeader {
  const JavaClass* java_class = nullptr;
  std::uint64_t bytes = 0;
  std::uint32_t length = 0;  ///< of an array
};

/// The part of its array that a String uses.
struct StringExtent {
  std::uint64_t length = 0;
  bool is_latin1 = false;
};

/// Memory outside the Java heap that the VM knows the purpose of.
struct VmArea {
  AddressRange range;
  std::string kind;  ///< class, thread_stack or code
  std::string description;
};

/// A Java VM in a dump, whichever one it is. Safe to share between threads. Parts are read on
/// first use: damage throws CorruptData, and what this VM does not allow throws InputError.
class Runtime {
 public:
  virtual ~Runtime() = default;

  virtual const Process& process() const = 0;
  /// The process's memory, in which objects that a collector was copying are put together again.
  virtual const AddressSpace& memory() const { return process().memory; }
  virtual const FieldTable& field_table() const = 0;

  /// Damage met so far in the file and the VM's shared structures. It bears on every answer.
  virtual const Findings& findings() const = 0;

  virtual const VmInfo& vm() const = 0;
  virtual CommandLine command_line() const = 0;
  virtual std::vector<Setting> flags() const = 0;
  virtual std::vector<Setting> counters() const = 0;
  /// Whether the collector had stopped the program.
  virtual bool is_in_gc_pause() const { return false; }
  /// Nothing outside a collection.
  virtual std::optional<GcState> gc() const { return std::nullopt; }

  virtual const ClassTable& classes() const = 0;
  /// The class's own fields, statics included, in declaration order.
  virtual const std::vector<JavaField>& declared_fields(const JavaClass& java_class) const = 0;
  /// The references that a class holds in one state, nulls included. See ClassIterator.
  virtual std::vector<Slot> class_slots(const JavaClass& java_class, SlotState state) const = 0;
  /// The class that a java.lang.Class object stands for; null for a primitive type.
  virtual const JavaClass* class_of_mirror(Address mirror) const = 0;

  /// Every interface that the class implements, directly or not.
  virtual std::vector<const JavaClass*> interfaces(const JavaClass& java_class) const = 0;
  /// Null unless `array` is an array of references.
  virtual const JavaClass* element_class(const JavaClass& array) const = 0;

  virtual ReferenceFormat reference_format() const = 0;
  /// The size of a reference in a field or element.
  unsigned reference_bytes() const { return reference_format().bytes; }
  virtual ObjectHeader read_header(Address object) const = 0;
  /// Reads a field or element. A reference is decoded, and followed if its object has moved.
  virtual Value read_value(Address slot, JavaKind kind) const = 0;

  /// The addresses set aside for objects. Unlike heap(), this works with every collector.
  virtual bool is_in_heap(Address address) const = 0;
  virtual const Heap& heap() const = 0;
  virtual const ObjectLinks& links() const;

  virtual const ThreadReader& threads() const = 0;
  /// What the VM calls one of its own threads that run no Java code; empty for any other thread.
  virtual std::string vm_thread_name(const OsThread& thread) const = 0;
  /// Nothing for a snapshot of a healthy process.
  virtual std::optional<Crash> crash(Findings& findings) const = 0;

  virtual const Integrity& integrity() const = 0;
  virtual std::optional<VmArea> area_at(Address address) const = 0;
  /// Null if the VM has none.
  virtual std::shared_ptr<const FlightRecorder> flight_recorder() const { return nullptr; }

  virtual Coverage coverage() const { return Coverage::whole; }
  /// Throws the InputError which says that `what` cannot be had from this VM.
  [[noreturn]] void refuse(std::string_view what) const;

  /// The system properties, sorted by name.
  virtual std::vector<Setting> properties(Findings& findings) const;
  virtual std::optional<std::uint64_t> max_heap_bytes() const { return std::nullopt; }
  /// What the VM keeps about a class outside the heap. Not for an array.
  virtual std::uint64_t metadata_bytes(const JavaClass& java_class) const;

  /// Reads a static, which a VM may store otherwise than a field.
  virtual Value read_static(Address slot, JavaKind kind) const { return read_value(slot, kind); }
  /// Where an array's first element is.
  virtual Address elements_of(Address array, const JavaClass& type) const {
    return array + type.fixed_bytes;
  }
  /// Nothing where a String is the whole of its array, in the encoding that its `coder` gives.
  virtual std::optional<StringExtent> string_extent(Address /*string*/) const {
    return std::nullopt;
  }

  /// Whether a native frame is part of the VM's reporting of an error, and not of the error.
  virtual bool reports_error(const Frame& /*frame*/) const { return false; }
  /// The name of the VM's thread that runs this native function, if only its code has that name.
  virtual std::string_view thread_that_runs(const Frame& /*frame*/) const { return {}; }
};

}  // namespace vmcore
