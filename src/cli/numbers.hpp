#pragma once

#include <string_view>

#include "vmcore/base/address.hpp"

namespace vmcore::cli {

/// Both throw UsageError, naming `what`. A count is decimal, with separators or not, or 0x hex.
Address address_argument(std::string_view text, std::string_view what);
std::uint64_t count_argument(std::string_view text, std::string_view what);

}  // namespace vmcore::cli
