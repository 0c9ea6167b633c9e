#pragma once

#include <string>

#include "vmcore/model/java_class.hpp"

namespace vmcore::report::jhsdb {

/// "0x00000000fc670ce8".
std::string padded(Address address);
/// "a.B[]", and "a.B+0x7f12" for a hidden class.
std::string external_name(std::string_view class_name);
/// "a/B", as the VM stores it.
std::string internal_name(const JavaClass* java_class);
/// As Java prints a double: "64.0", "9.5367431640625E-7".
std::string java_double(double number);

}  // namespace vmcore::report::jhsdb
