#include "vmcore/model/runtime.hpp"

#include "vmcore/model/native_crash.hpp"
#include "vmcore/model/parts/class_file_reader.hpp"
#include "vmcore/model/parts/code_reader.hpp"
#include "vmcore/model/parts/exception_reader.hpp"
#include "vmcore/model/parts/jni_reader.hpp"

namespace vmcore {

std::string_view name_of(PlaceKind kind) {
  constexpr std::array kNames{"object", "heap",   "class",  "thread_stack",
                              "code",   "module", "mapped", "unmapped",
                              "method", "symbol", "thread", "jni_reference"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Initialization state) {
  constexpr std::array kNames{"loaded", "linked", "being_initialized", "initialized", "failed"};
  return kNames.at(static_cast<std::size_t>(state));
}

bool Runtime::has(Part part) const {
  switch (part) {
    case Part::structures:
      return !field_table().types().empty();
    case Part::flags:
      return parts_.flags != nullptr;
    case Part::heap:
      return parts_.gc != nullptr;
    case Part::links:
      return parts_.links != nullptr;
    case Part::threads:
      return parts_.threads != nullptr;
    case Part::integrity:
      return parts_.integrity != nullptr;
    case Part::native_names:
      return parts_.native_names != nullptr;
    case Part::flight_recorder:
      return parts_.flight_recorder != nullptr;
    case Part::vitals:
      return parts_.vitals != nullptr;
    case Part::code:
      return parts_.code != nullptr;
    case Part::jni:
      return parts_.jni != nullptr;
    case Part::class_files:
      return parts_.class_files != nullptr;
    case Part::exceptions:
      return parts_.exceptions != nullptr;
  }
  return false;
}

void Runtime::require(Part part, std::string_view what) const {
  if (has(part)) return;
  throw InputError(FindingKind::unsupported_vm,
                   fmt::format("{} is not supported for {}", what, vm().name));
}

std::optional<Crash> Runtime::crash(Findings& findings) const {
  return parts_.crash ? parts_.crash(findings)
                      : native_crash(process(), elf::NativeCode(process()));
}

const FlagReader& Runtime::flag_reader() const {
  require(Part::flags, "reading the flags");
  return *parts_.flags;
}

const GarbageCollector& Runtime::gc() const {
  require(Part::heap, "walking the heap");
  return *parts_.gc;
}

std::unique_ptr<CodeReader> Runtime::code_reader() const {
  require(Part::code, "reading generated code");
  return parts_.code();
}

std::unique_ptr<JniReader> Runtime::jni_reader() const {
  require(Part::jni, "reading JNI references");
  return parts_.jni();
}

std::unique_ptr<ClassFileReader> Runtime::class_file_reader() const {
  require(Part::class_files, "rebuilding class files");
  return parts_.class_files();
}

const Vitals& Runtime::vitals() const {
  require(Part::vitals, "reading the VM's state");
  return *parts_.vitals;
}

std::unique_ptr<ExceptionReader> Runtime::exception_reader() const {
  require(Part::exceptions, "reading exceptions");
  return parts_.exceptions();
}

const ObjectLinks& Runtime::links() const {
  require(Part::links, "following references");
  return parts_.links();
}

const ThreadReader& Runtime::threads() const {
  require(Part::threads, "reading Java's threads");
  return parts_.threads();
}

const Integrity& Runtime::integrity() const {
  require(Part::integrity, "verifying");
  return parts_.integrity();
}

const NativeNames& Runtime::native_names() const {
  require(Part::native_names, "naming the VM's memory");
  return *parts_.native_names;
}

std::shared_ptr<const FlightRecorder> Runtime::flight_recorder() const {
  return has(Part::flight_recorder) ? parts_.flight_recorder() : nullptr;
}

}  // namespace vmcore
