#pragma once

#include <vector>

#include "vmcore/analysis/describe.hpp"

namespace vmcore {

struct ClassList {
  std::vector<const JavaClass*> classes;  ///< by name
};

/// The loaded classes whose names match `glob`.
ClassList list_classes(const Runtime& runtime, std::string_view glob = "*");

struct LoaderRow {
  Address address;  ///< null for the boot loader
  const JavaClass* java_class = nullptr;
  Address parent;
  std::optional<std::string> name;
  std::uint64_t classes = 0;  ///< those it defined, arrays and hidden classes included
};

struct LoaderList {
  std::vector<LoaderRow> loaders;  ///< the boot loader, then by class count
};

LoaderList list_loaders(const Runtime& runtime, Findings& findings);

struct DescribedSlot : Slot {
  Referent target;
};

struct ClassDetail {
  const JavaClass* java_class = nullptr;
  std::vector<JavaField> fields;  ///< its own, statics included
  std::vector<NamedValue> statics;
  std::vector<DescribedSlot> slots;  ///< in ClassIterator's order
};

struct ClassDetails {
  std::vector<ClassDetail> classes;  ///< one per loader
};

/// Throws UsageError if no class has that name.
ClassDetails class_details(const Runtime& runtime, std::string_view name, Findings& findings);

}  // namespace vmcore
