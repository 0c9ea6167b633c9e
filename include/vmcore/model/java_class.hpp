#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "vmcore/model/value.hpp"

namespace vmcore {

/// A class's index in its ClassTable.
using ClassId = std::uint32_t;

struct JavaField {
  std::string name;
  std::string type;  ///< as Class.getName() gives it
  JavaKind kind = JavaKind::reference;
  std::uint32_t offset = 0;  ///< in an instance; for a static, from the class's `statics_base`
  bool is_static = false;
  bool injected = false;  ///< added by the VM, and invisible to Java code
  bool inferred = false;  ///< the VM keeps no name for it, and this one follows from its layout
};

struct JavaClass {
  ClassId id = 0;
  Address address;   ///< of the VM's own record of the class
  std::string name;  ///< as Class.getName() gives it
  const JavaClass* super = nullptr;
  Address loader;  ///< the ClassLoader object; null for the boot loader
  Address mirror;  ///< the java.lang.Class object
  Address statics_base;
  bool hidden = false;
  /// False for a class that only the heap or old frames still refer to: one archived and never
  /// loaded, one whose definition failed, or a version that was redefined.
  bool loaded = true;
  bool may_lack_field_names = false;  ///< its fields are then named by their offsets

  bool is_array = false;
  JavaKind element_kind = JavaKind::reference;
  std::uint32_t element_bytes = 0;
  /// The size of an instance; for an array, the offset of its first element. 0 if unknown.
  std::uint32_t fixed_bytes = 0;

  bool is_subclass_of(std::string_view ancestor) const;
};

/// Every class in the dump. Entries never move.
class ClassTable {
 public:
  /// Gives the class its id. Its address, name, loader and `loaded` must not change afterwards.
  JavaClass& add(JavaClass java_class);
  void add_loader(Address loader);

  std::size_t size() const { return classes_.size(); }
  const JavaClass& operator[](ClassId id) const { return classes_[id]; }
  auto begin() const { return classes_.begin(); }
  auto end() const { return classes_.end(); }
  /// Each ClassLoader object known to the VM, and null for the boot loader.
  std::vector<Address> loaders() const;

  const JavaClass* at(Address address) const;
  /// The boot loader's class of that name, if it is loaded.
  const JavaClass* boot_class(std::string_view name) const;
  /// The classes, one per loader, that a name means as people type it: also with slashes, as
  /// `byte[]`, or with a dot before a nested class. Throws UsageError with the nearest name.
  std::vector<const JavaClass*> named(std::string_view typed) const;

 private:
  std::deque<JavaClass> classes_;
  std::unordered_map<Address, ClassId> by_address_;
  std::unordered_map<std::string, ClassId> of_boot_loader_;
  std::vector<Address> loaders_;
};

}  // namespace vmcore
