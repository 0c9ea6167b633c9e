#pragma once

#include <string>
#include <string_view>

namespace vmcore {

/// A type as source code writes it, from the name that Class.getName() gives: "[[I" is "int[][]".
std::string source_name(std::string_view class_name);
/// The same without the package.
std::string simple_source_name(std::string_view name);

}  // namespace vmcore
