#pragma once

#include <vector>

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// How classes relate, beyond the superclass that every JavaClass has.
class Hierarchy {
 public:
  explicit Hierarchy(const Vm& vm);

  std::vector<const JavaClass*> interfaces(const JavaClass& java_class) const;
  const JavaClass* element_class(const JavaClass& array) const;

  /// Checks the mirror's link back and the superclass against the VM's other records of them.
  void check(const JavaClass& java_class, Findings& findings) const;

 private:
  const JavaClass& known_class(Address klass, const JavaClass& user) const;
  void check_mirror(const JavaClass& java_class, Findings& findings) const;
  void check_superclass(const JavaClass& java_class, Findings& findings) const;

  const Vm& vm_;
  Member interfaces_;
  Member array_length_;
  Member array_data_;
  Member element_class_;
  Member check_offset_;
  Member secondary_cache_;
};

}  // namespace vmcore::hotspot
