#pragma once

#include <vector>

#include "vmcore/model/java_class.hpp"
#include "vmcore/model/slot.hpp"

namespace vmcore {

class ClassReader {
 public:
  virtual ~ClassReader() = default;

  virtual const ClassTable& classes() const = 0;
  /// The class's own fields, statics included, in declaration order.
  virtual const std::vector<JavaField>& declared_fields(const JavaClass& java_class) const = 0;
  /// The references that a class holds in one state, nulls included. See ClassIterator.
  virtual std::vector<Slot> class_slots(const JavaClass& java_class, SlotState state) const = 0;
  /// The class that a java.lang.Class object stands for; null for a primitive type.
  virtual const JavaClass* class_of_mirror(Address mirror) const = 0;

  /// Every interface that the class implements, directly or not.
  virtual std::vector<const JavaClass*> interfaces(const JavaClass& java_class) const = 0;
  /// Null unless `array` is an array of references.
  virtual const JavaClass* element_class(const JavaClass& array) const = 0;

  /// What the VM keeps about a class outside the heap; zero if that is not known. Not for an array.
  virtual std::uint64_t metadata_bytes(const JavaClass& /*java_class*/) const { return 0; }
};

}  // namespace vmcore
