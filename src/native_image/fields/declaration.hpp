#pragma once

#include <vector>

#include "vmcore/model/java_class.hpp"

namespace vmcore::native_image {

/// A class's instance fields in the order of its source, without offsets.
using Declaration = std::vector<JavaField>;

/// "at_24", for a field whose name is not known.
JavaField field_at_offset(std::uint32_t offset, JavaKind kind);

/// What releases of the JDK declare for one of the classes that commands look into, the likeliest
/// for `release` first. Empty for any other class.
std::vector<Declaration> jdk_declarations(std::string_view class_name, int release);

}  // namespace vmcore::native_image
