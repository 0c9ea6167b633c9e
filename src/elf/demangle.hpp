#pragma once

#include <string>
#include <string_view>

namespace vmcore::elf {

/// The name as source code writes it; unchanged if it is not mangled, or might grow without bound.
std::string demangle(std::string_view symbol);

}  // namespace vmcore::elf
