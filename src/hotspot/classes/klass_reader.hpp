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
  /// False if its definition failed or is under way, or a redefinition left this Klass behind.
  bool is_defined(const JavaClass& java_class) const;

  /// What an anonymous class has after its name in Class.getName().
  std::string anonymous_suffix(const JavaClass& java_class) const;

 private:
  void read_shape(JavaClass& java_class) const;

  const Vm& vm_;
  Member name_;
  Member super_;
  Member layout_helper_;
  Member pool_holder_;
  Member state_;
  std::int64_t loaded_state_;
  bool names_anonymous_by_hash_;
  unsigned hash_shift_;
};

}  // namespace vmcore::hotspot
