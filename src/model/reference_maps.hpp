#pragma once

#include "model/type_rules.hpp"
#include "vmcore/base/lazy.hpp"

namespace vmcore {

/// Where the instances of one class hold references, and of which types.
struct ReferenceMap {
  struct Field {
    std::uint32_t offset;
    TypeId expected;
  };
  std::vector<Field> fields;  ///< by offset
  bool has_elements = false;
  Field first_element{};
};

/// Each class's ReferenceMap, built on first use. Safe to share between threads.
class ReferenceMaps {
 public:
  /// A class whose fields cannot be read gets an empty map, and a finding.
  ReferenceMaps(const Runtime& runtime, TypeRules& types, Findings& findings)
      : runtime_(runtime), types_(types), findings_(findings), maps_(runtime.classes().size()) {}

  const ReferenceMap& of(ClassId id) const;

 private:
  ReferenceMap build(const JavaClass& type) const;

  const Runtime& runtime_;
  TypeRules& types_;
  Findings& findings_;
  std::vector<Lazy<ReferenceMap>> maps_;
};

}  // namespace vmcore
