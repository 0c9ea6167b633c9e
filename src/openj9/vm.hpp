#pragma once

#include "vmcore/base/lazy.hpp"
#include "vmcore/layout/capability.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore::openj9 {

class ClassFields;
class ClassSlots;
class Objects;
class Strings;

/// OpenJ9's Runtime, and the owner of the parts that the back end's readers share.
class Vm final : public Runtime, public Launch, public ClassReader, public ObjectReader {
 public:
  Vm(const Process& process, Address ras, FieldTable table, Manifest manifest, Findings& findings);
  ~Vm() override;

  const Process& process() const override { return process_; }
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
  Address elements_of(Address array, const JavaClass& type) const override;
  std::optional<StringExtent> string_extent(Address string) const override;

  Capability capability(std::string_view name) const { return {name, manifest_, table_, memory()}; }
  StructPtr at(Address address) const { return {memory(), address}; }
  StructPtr ras() const { return at(ras_); }
  StructPtr java_vm() const;
  bool compresses_references() const;
  const Objects& objects() const;

 private:
  const Process& process_;
  Findings& findings_;
  Address ras_;
  Manifest manifest_;
  FieldTable table_;

  Lazy<VmInfo> info_;
  Lazy<ClassTable> classes_;
  Lazy<std::unordered_map<Address, const JavaClass*>> mirrors_;
  Lazy<ClassFields> fields_;
  Lazy<ClassSlots> slots_;
  Lazy<Objects> objects_;
  Lazy<Strings> strings_;
};

}  // namespace vmcore::openj9
