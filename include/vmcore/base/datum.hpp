#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "vmcore/base/address.hpp"

namespace vmcore {

/// One scalar read from the dump: a flag, a counter, a field. The first alternative is null.
using Datum = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, float, double,
                           Address, std::string>;

/// A scalar as text. Floating-point numbers are the shortest that read back the same.
std::string show(const Datum& datum);

}  // namespace vmcore
