#pragma once

#include "openj9/classes/field_layout.hpp"
#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// Each class's declared fields, read when first asked for.
class ClassFields {
 public:
  explicit ClassFields(const Vm& vm);

  const std::vector<JavaField>& of(const JavaClass& java_class) const;

 private:
  std::vector<JavaField> read(const JavaClass& java_class) const;
  std::vector<JavaField> read_shapes(const StructPtr& rom) const;
  StructPtr shape_after(const StructPtr& shape) const;
  void place_statics(const StructPtr& rom, std::vector<JavaField>& fields) const;
  void place_instance_fields(const JavaClass& java_class, std::vector<JavaField>& fields) const;
  LayoutRequest surroundings_of(const JavaClass& java_class) const;
  std::vector<FieldSize> added_by_name(const StructPtr& rom) const;
  bool has_modifier(const StructPtr& shape, std::string_view flag) const;
  std::string text_at(const StructPtr& owner, std::string_view relative_pointer) const;

  const Vm& vm_;
  Capability fields_;
  std::vector<Lazy<std::vector<JavaField>>> lists_;  // by class id
};

}  // namespace vmcore::openj9
