#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "vmcore/model/runtime.hpp"

namespace vmcore {

/// A type's name as a number. A field's declared type is known only by name, so two loaders'
/// classes of one name pass for each other.
using TypeId = std::uint32_t;

/// Decides whether a field or array can hold an object. Safe to share between threads.
class TypeRules {
 public:
  static constexpr TypeId kAnyObject = 0;

  explicit TypeRules(const Runtime& runtime);

  TypeId id_of(const std::string& name);
  TypeId id_of(ClassId java_class) const { return class_types_[java_class]; }
  std::string name_of(TypeId type) const;

  /// What a field must hold. The VM keeps its own things in a few.
  TypeId expected_by(const JavaClass& owner, const JavaField& field);
  /// True also where damage to the classes leaves it open, since that has its own finding.
  bool accepts(TypeId expected, ClassId actual) const;

 private:
  bool is_instance_of(const JavaClass& actual, std::string_view expected) const;

  const Runtime& runtime_;
  std::vector<TypeId> class_types_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, TypeId> ids_;
  std::vector<std::string> names_;
};

}  // namespace vmcore
