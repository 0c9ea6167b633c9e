#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// OpenJ9 has its own java.lang.String. That of Java 8 uses only a part of its char[], and may
/// pack two Latin-1 characters into each char. Later ones are laid out like OpenJDK's.
class Strings {
 public:
  explicit Strings(const Vm& vm);

  std::optional<StringExtent> extent_of(Address string) const;

 private:
  const Vm& vm_;
  const JavaField* count_ = nullptr;
  bool compresses_ = false;
};

}  // namespace vmcore::openj9
