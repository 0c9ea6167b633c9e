#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Reads what one Klass says about itself.
class KlassReader {
 public:
  KlassReader(const Vm& vm, const Capability& fields);

  /// The name and the shape of instances. Throws CorruptData unless they are plausible.
  JavaClass read(Address klass) const;

  Address super_of(Address klass) const { return vm_.at(klass).pointer(super_); }
  /// Whether a redefinition left this Klass behind, to keep old methods alive.
  bool is_old_version(const JavaClass& java_class) const;

  /// What an anonymous class has after its name in Class.getName().
  std::string anonymous_suffix(const JavaClass& java_class) const;

 private:
  void read_shape(JavaClass& java_class) const;

  const Vm& vm_;
  Member name_;
  Member super_;
  Member layout_helper_;
  Member pool_holder_;
  bool names_anonymous_by_hash_;
  unsigned hash_shift_;
};

}  // namespace vmcore::hotspot
