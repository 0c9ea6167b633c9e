#pragma once

#include "native_image/vm.hpp"

namespace vmcore::native_image {

/// Each class's own fields: under their names as far as those are known, and else by their offsets.
class FieldTables {
 public:
  explicit FieldTables(const Vm& vm);

  /// Throws CorruptData for a class whose reference map is damaged.
  const std::vector<JavaField>& of(const JavaClass& type) const;

 private:
  void name_system_properties();
  void add_unnamed(const JavaClass& type, std::span<const std::uint32_t> taken_below);

  const Vm& vm_;
  std::vector<std::vector<JavaField>> fields_;
  std::vector<bool> is_damaged_;
};

}  // namespace vmcore::native_image
