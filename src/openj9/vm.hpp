#pragma once

#include "vmcore/base/lazy.hpp"
#include "vmcore/layout/capability.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore::openj9 {

class ClassFields;
class ClassSlots;
class Collector;
class Links;
class Objects;
class OpenJ9Names;
class Strings;
class Threads;
class UnfinishedCopies;
struct DumpEvent;
struct ThreadRecord;

/// OpenJ9's Runtime, and the owner of the parts that the back end's readers share.
class Vm final : public Runtime, public Launch, public ClassReader, public ObjectReader {
 public:
  Vm(Process process, Address ras, FieldTable table, Manifest manifest, Findings& findings);
  ~Vm() override;

  const Process& process() const override { return process_; }
  const AddressSpace& memory() const override { return memory_; }
  const FieldTable& field_table() const override { return table_; }
  Findings& findings() const override { return findings_; }

  const VmInfo& vm() const override;
  CommandLine command_line() const override;
  std::vector<Setting> properties(Findings& findings) const override;

  const ClassTable& classes() const override;
  const std::vector<JavaField>& declared_fields(const JavaClass& java_class) const override;
  std::vector<Slot> class_slots(const JavaClass& java_class, SlotState state) const override;
  const JavaClass* class_of_mirror(Address mirror) const override;
  std::vector<const JavaClass*> interfaces(const JavaClass& java_class) const override;
  const JavaClass* element_class(const JavaClass& array) const override;

  ReferenceFormat reference_format() const override;
  ObjectHeader read_header(Address object) const override;
  Value read_value(Address slot, JavaKind kind) const override;
  Value read_static(Address slot, JavaKind kind) const override;
  Address resolve(Address pointer, Address slot) const override;
  ElementRun elements_from(Address array, const JavaClass& type,
                           std::uint64_t index) const override;
  std::optional<StringExtent> string_extent(Address string) const override;

  Capability capability(std::string_view name) const { return {name, manifest_, table_, memory()}; }
  StructPtr at(Address address) const { return {memory(), address}; }
  StructPtr ras() const { return at(ras_); }
  StructPtr java_vm() const;
  bool compresses_references() const;
  StructPtr gc_extensions() const;
  /// Whether the VM wrote the core itself, and not in the handler of a fault or an abort.
  bool was_asked_to_dump() const;
  /// Where a copy was finished in memory(), though its collector had not.
  std::span<const AddressRange> finished_copies() const;
  const Objects& objects() const;
  const ClassSlots& slots() const;
  const Collector& collector() const { return *collector_; }
  const std::vector<ThreadRecord>& thread_list() const;
  const Threads& thread_reader() const;
  const Links& object_links() const;

 private:
  Process process_;  // the JVM, of which a system dump is a forked copy
  AddressSpace memory_;
  Findings& findings_;
  Address ras_;
  Manifest manifest_;
  FieldTable table_;

  std::unique_ptr<DumpEvent> dump_event_;
  std::unique_ptr<UnfinishedCopies> copies_;
  std::unique_ptr<Collector> collector_;
  std::unique_ptr<OpenJ9Names> names_;

  Lazy<VmInfo> info_;
  Lazy<ClassTable> classes_;
  Lazy<std::unordered_map<Address, const JavaClass*>> mirrors_;
  Lazy<ClassFields> fields_;
  Lazy<ClassSlots> slots_;
  Lazy<Objects> objects_;
  Lazy<Strings> strings_;
  Lazy<ReferenceFormat> format_;
  Lazy<std::vector<ThreadRecord>> thread_list_;
  Lazy<Threads> threads_;
  Lazy<Links> links_;
  Lazy<Integrity> integrity_;
};

}  // namespace vmcore::openj9
