#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "vmcore/layout/field_table.hpp"
#include "vmcore/memory/process.hpp"
#include "vmcore/model/parts/class_reader.hpp"
#include "vmcore/model/parts/garbage_collector.hpp"
#include "vmcore/model/parts/native_names.hpp"
#include "vmcore/model/parts/object_reader.hpp"
#include "vmcore/model/parts/settings.hpp"

namespace vmcore {

struct VmInfo {
  std::string name;
  std::string version;  ///< as the property java.vm.version gives it
  int major = 0;        ///< the Java release: 8, 11, 17...
  std::string collector;
  std::string build;
};

struct Crash;
class ClassFileReader;
class CodeReader;
class ExceptionReader;
class FlightRecorder;
class Integrity;
class JniReader;
class ObjectLinks;
class ThreadReader;
class Vitals;

/// What only some back ends read.
enum class Part {
  structures,
  flags,
  heap,
  links,
  threads,
  integrity,
  native_names,
  flight_recorder,
  vitals,
  exceptions,
  code,
  jni,
  class_files
};

/// What a back end offers. Those that are functions are built on first use, and may throw.
struct RuntimeParts {
  // Every VM has these.
  const Launch* launch = nullptr;
  const ClassReader* classes = nullptr;
  const ObjectReader* objects = nullptr;

  const FlagReader* flags = nullptr;
  const GarbageCollector* gc = nullptr;
  const NativeNames* native_names = nullptr;
  const Vitals* vitals = nullptr;
  std::function<const ObjectLinks&()> links;
  std::function<const ThreadReader&()> threads;
  std::function<const Integrity&()> integrity;
  std::function<std::shared_ptr<const FlightRecorder>()> flight_recorder;
  std::function<std::unique_ptr<ExceptionReader>()> exceptions;
  std::function<std::unique_ptr<CodeReader>()> code;
  std::function<std::unique_ptr<JniReader>()> jni;
  std::function<std::unique_ptr<ClassFileReader>()> class_files;
  /// From the VM's own record of its error. Without this, the kernel's notes tell what they can.
  std::function<std::optional<Crash>(Findings&)> crash;
};

/// A Java VM in a dump, whichever one it is. Safe to share between threads. Parts are read on
/// first use: damage throws CorruptData, and a part that this VM lacks throws InputError.
class Runtime {
 public:
  virtual ~Runtime() = default;
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  virtual const Process& process() const = 0;
  /// The process's memory, in which objects that a collector was copying are put together again.
  virtual const AddressSpace& memory() const { return process().memory; }
  virtual const FieldTable& field_table() const = 0;

  /// Damage met so far in the file and the VM's shared structures. It bears on every answer.
  virtual const Findings& findings() const = 0;

  virtual const VmInfo& vm() const = 0;

  const Launch& launch() const { return *parts_.launch; }
  const ClassReader& class_reader() const { return *parts_.classes; }
  const ClassTable& classes() const { return parts_.classes->classes(); }
  const ObjectReader& object_reader() const { return *parts_.objects; }
  /// Nothing for a snapshot of a healthy process.
  std::optional<Crash> crash(Findings& findings) const;

  bool has(Part part) const;
  const FlagReader& flag_reader() const;
  const GarbageCollector& gc() const;
  const Heap& heap() const { return gc().heap(); }
  const ObjectLinks& links() const;
  const ThreadReader& threads() const;
  const Integrity& integrity() const;
  const NativeNames& native_names() const;
  const Vitals& vitals() const;
  std::unique_ptr<ExceptionReader> exception_reader() const;
  std::unique_ptr<CodeReader> code_reader() const;
  std::unique_ptr<JniReader> jni_reader() const;
  std::unique_ptr<ClassFileReader> class_file_reader() const;
  /// Null if none was started.
  std::shared_ptr<const FlightRecorder> flight_recorder() const;

 protected:
  Runtime() = default;
  /// A back end calls this in its constructor.
  void offer(RuntimeParts parts) { parts_ = std::move(parts); }

 private:
  void require(Part part, std::string_view what) const;

  RuntimeParts parts_;
};

}  // namespace vmcore
