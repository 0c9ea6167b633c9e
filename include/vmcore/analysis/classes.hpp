#pragma once

#include <vector>

#include "vmcore/analysis/describe.hpp"
#include "vmcore/model/bytecodes.hpp"
#include "vmcore/model/parts/class_file_reader.hpp"

namespace vmcore {

struct ClassList {
  std::vector<const JavaClass*> classes;  ///< by name
};

/// The loaded classes whose names match `glob`.
ClassList list_classes(const Runtime& runtime, std::string_view glob = "*");

/// The URL of the jar, folder or module that a class came from. Nothing for a generated class, an
/// array, and one that the boot loader found outside a module. Throws CorruptData.
std::optional<std::string> source_of(const Runtime& runtime, const JavaClass& java_class);
/// The same, but damage is a finding.
std::optional<std::string> source_of(const Runtime& runtime, const JavaClass& java_class,
                                     Findings& findings);

struct SourcedClass {
  const JavaClass* java_class = nullptr;
  std::optional<std::string> source;
};

struct DuplicateClasses {
  std::vector<SourcedClass> classes;  ///< by name
};

/// Those that match `glob`, and whose name was loaded from more than one source.
DuplicateClasses find_duplicate_classes(const Runtime& runtime, std::string_view glob,
                                        Findings& findings);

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
  std::optional<std::string> source;
  std::optional<ClassState> state;
  /// These two only if bytecodes were asked for. `code` goes with the methods of `state`.
  std::optional<ConstantPool> pool;
  std::vector<std::vector<ListedBytecode>> code;
};

struct ClassDetails {
  std::vector<ClassDetail> classes;  ///< one per loader
};

/// Throws UsageError if no class has that name.
ClassDetails class_details(const Runtime& runtime, std::string_view name, Findings& findings,
                           bool with_bytecodes = false);

}  // namespace vmcore
