#pragma once

#include "vmcore/base/lazy.hpp"
#include "vmcore/base/log.hpp"
#include "vmcore/layout/capability.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore::elf {
class NativeCode;
}

namespace vmcore::hotspot {

class ClassSlots;
class FieldLists;
class Flags;
class Hierarchy;
class LoaderGraph;
class Metadata;
enum class Moving;
class ObjectDecoder;
class ObservedThreads;
struct PausedHeap;
class References;
class Settings;
class ThreadList;

/// HotSpot's Runtime, and the owner of what the back end's readers share. Any folder may use this
/// header, since it only declares them; vm.cpp puts them together.
class Vm final : public Runtime, public ClassReader, public ObjectReader, public GarbageCollector {
 public:
  Vm(const Process& process, const Module& libjvm, Manifest manifest, Findings& findings, Log log);
  ~Vm() override;

  /// If the core was taken in a pause, works out how to read the heap. Must precede any such read.
  void read_paused_heap();

  const Process& process() const override { return process_; }
  const AddressSpace& memory() const override { return *memory_; }
  const FieldTable& field_table() const override { return table_; }
  const VmInfo& vm() const override;

  const ClassTable& classes() const override;
  const std::vector<JavaField>& declared_fields(const JavaClass& java_class) const override;
  std::vector<Slot> class_slots(const JavaClass& java_class, SlotState state) const override;
  const JavaClass* class_of_mirror(Address mirror) const override;
  std::vector<const JavaClass*> interfaces(const JavaClass& java_class) const override;
  const JavaClass* element_class(const JavaClass& array) const override;
  std::uint64_t metadata_bytes(const JavaClass& java_class) const override;
  ReferenceFormat reference_format() const override;
  ObjectHeader read_header(Address object) const override;
  Value read_value(Address slot, JavaKind kind) const override;
  Address resolve(Address pointer, Address slot) const override;

  bool is_in_heap(Address address) const override;
  bool is_in_gc_pause() const override { return pause().has_value(); }
  std::optional<GcState> gc_state() const override;
  std::optional<std::uint64_t> max_heap_bytes() const override;
  const Heap& heap() const override;

  Capability capability(std::string_view name) const {
    return {name, manifest_, table_, memory(), release_};
  }
  StructPtr at(Address address) const { return {memory(), address}; }
  const Module& libjvm() const { return libjvm_; }
  /// For damage in the parts below, which bears on every answer that follows.
  Findings& findings() const override { return findings_; }
  const Log& log() const { return log_; }

  /// The object that a full-width slot outside the heap refers to.
  Address in_root_slot(Address slot) const;
  Moving moving() const;
  /// Nothing unless the collector has stopped the program.
  const std::optional<GcState>& pause() const;
  /// Null outside a pause.
  const PausedHeap* paused_heap() const { return paused_heap_.get(); }
  /// Whether a pause may have left references that cannot be followed.
  bool is_heap_in_doubt() const;

  const Flags& vm_flags() const;
  const Hierarchy& hierarchy() const;
  const LoaderGraph& loaders() const;
  const Metadata& metadata() const;
  const elf::NativeCode& native_code() const;
  const References& references() const;
  const ObjectDecoder& objects() const;
  const ObservedThreads& observed_threads() const;
  const ThreadList& thread_list() const;

 private:
  /// The same VM with its references as they are stored, and findings of its own.
  Vm(const Vm& other, Findings& findings);
  void offer_parts();

  const Process& process_;
  const AddressSpace* memory_ = &process_.memory;
  const Module& libjvm_;
  Findings& findings_;
  Log log_;
  Manifest manifest_;
  FieldTable table_;
  Release release_;

  Findings findings_as_stored_;
  std::unique_ptr<Vm> as_stored_;
  std::unique_ptr<PausedHeap> paused_heap_;

  std::unique_ptr<Settings> settings_;
  std::unique_ptr<NativeNames> native_names_;
  std::unique_ptr<Vitals> vitals_;
  Lazy<VmInfo> info_;
  Lazy<std::optional<GcState>> pause_;
  Lazy<Flags> flags_;
  Lazy<Metadata> metadata_;
  Lazy<elf::NativeCode> native_code_;
  Lazy<References> references_;
  Lazy<ClassTable> classes_;
  Lazy<FieldLists> fields_;
  Lazy<ClassSlots> slots_;
  Lazy<ObjectDecoder> objects_;
  Lazy<ThreadList> thread_list_;
  Lazy<Hierarchy> hierarchy_;
  Lazy<Integrity> integrity_;
  Lazy<Heap> heap_;
  Lazy<ObservedThreads> threads_;
  Lazy<LoaderGraph> loaders_;
  Lazy<ObjectLinks> links_;
};

}  // namespace vmcore::hotspot
