#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// The `fixed_bytes` of a redefined class whose size the VM has overwritten.
inline constexpr std::uint32_t kUnknownSize = 0;

/// The first word of a J9Class. The VM's source has it as a literal, so no blob does.
inline constexpr std::uint32_t kClassEyecatcher = 0x99669966;

/// Reads a J9Class, with the J9ROMClass that holds what never changes of it.
class ClassReader {
 public:
  explicit ClassReader(const Vm& vm);

  /// Throws CorruptData unless a J9Class starts there.
  void require_class(const StructPtr& ram) const;
  /// Whether it came with a snapshot of another run, and this one has not loaded it.
  bool is_frozen(const StructPtr& ram) const;
  /// How many superclasses it has.
  std::uint64_t depth_of(const StructPtr& ram) const;
  Address superclass_of(const StructPtr& ram, std::uint64_t depth) const;
  /// All but the superclass.
  JavaClass read(const StructPtr& ram) const;

 private:
  /// False if this VM has no such flag.
  bool has_flag(const StructPtr& owner, std::string_view field, std::string_view flag) const;
  bool is_primitive(const StructPtr& ram) const;
  bool is_hidden(const StructPtr& ram) const;
  std::string name_of_class(const StructPtr& ram) const;
  std::uint32_t instance_bytes(const StructPtr& ram) const;
  void read_array(const StructPtr& ram, JavaClass& array) const;

  const Vm& vm_;
  const Objects& objects_;
  Capability fields_;
  Member rom_;
  Address boot_loader_;
};

}  // namespace vmcore::openj9
